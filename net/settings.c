#include "net/settings.h"

#include "net/codec/codec.h"

struct net_settings net_settings_default(void)
{
    return (struct net_settings){
        .ticket_life_s_max = 600,
        .login_timeout_s = 30,
        .idle_timeout_s = 30,
        .slow_reader_s = 10,
        .connections = 60000,
        .connections_per_address = 256,
        .pending_logins_per_core = 10000,
        .request_bytes = REQUEST_BYTES_MAX,
        .messages_per_s = 100,
        .message_burst = 300,
        .lag_bytes = 64 * 1024,
        .send_queue_bytes = 512 * 1024,
        .kernel_send_bytes = 16 * 1024,
        .origins = "loopback",
    };
}

#include "app/stopwatch.h"

#include "app/clock.h"
#include "core/base/check.h"

static void submit(struct store_port *port, struct store_request *request)
{
    struct store_port *store = CONTAINER_OF(port, struct stopwatch, port)->store;
    request->submitted_ns = clock_ns();
    store->submit(store, request);
}

static void flush(struct store_port *port)
{
    struct store_port *store = CONTAINER_OF(port, struct stopwatch, port)->store;
    store->flush(store);
}

static struct store_request *take_answer(struct store_port *port)
{
    struct stopwatch *stopwatch = CONTAINER_OF(port, struct stopwatch, port);
    struct store_latency *latency = &stopwatch->latency;
    struct store_request *request = stopwatch->store->poll(stopwatch->store);
    if (request)
        phase_record(request->call == STORE_COMMIT ? &latency->commits : &latency->reads,
                     clock_ns() - request->submitted_ns);
    return request;
}

void stopwatch_init(struct stopwatch *stopwatch, struct store_port *store)
{
    *stopwatch = (struct stopwatch){.port = {submit, flush, take_answer}, .store = store};
}

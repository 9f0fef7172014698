#include "tests/support/certificates.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/check.h"

/* Without `signer`, it is an authority. */
static void certify(const char *folder, const char *name, char *certificate, char *key,
                    const char *signer, const char *signer_key)
{
    char subject[PATH_MAX];
    snprintf(subject, sizeof subject, "/CN=%s", name);
    snprintf(certificate, PATH_MAX, "%s/%s.pem", folder, name);
    snprintf(key, PATH_MAX, "%s/%s.key", folder, name);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0) {
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execlp("openssl", "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
               "ec_paramgen_curve:P-256", "-nodes", "-subj", subject, "-out", certificate,
               "-keyout", key, signer ? "-CA" : NULL, signer, "-CAkey", signer_key, "-addext",
               "subjectAltName=IP:127.0.0.1", NULL);
        _exit(1);
    }
    int status;
    bool openssl_worked = waitpid(pid, &status, 0) == pid && status == 0;
    CHECK(openssl_worked);
}

void certificates_make(struct certificates *made, const char *folder)
{
    char key[PATH_MAX];
    certify(folder, "stranger", made->stranger, made->stranger_key, NULL, NULL);
    certify(folder, "authority", made->authority, key, NULL, NULL);
    certify(folder, "server", made->server, made->server_key, made->authority, key);
    certify(folder, "client", made->client, made->client_key, made->authority, key);
}

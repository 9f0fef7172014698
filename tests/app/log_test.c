/* The form of the log's lines, and their way through a real pipe. */
#include <fcntl.h>
#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/log.h"
#include "app/log_queue.h"
#include "core/base/buffer.h"
#include "core/base/check.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "tests/support/test.h"

enum { THREADS = 4, LINES_EACH = LOG_QUEUE_LINES, PATIENCE_S = 30, PIPE_BYTES = 4096 };

static const char *line_of(const char *message, enum log_style style)
{
    static char line[LOG_LINE_BYTES];
    struct log_entry entry;
    log_entry_make(&entry, LOG_WARNING, message);
    entry.time = (struct timespec){86400, 7999999};
    line[log_line(line, &entry, style)] = '\0';
    return line;
}

static void assert_shown(const char *message, const char *shown)
{
    char expected[LOG_LINE_BYTES];
    snprintf(expected, sizeof expected, "1970-01-02T00:00:00.007Z warning: %s\n", shown);
    assert_string_equal(line_of(message, LOG_TEXT), expected);

    json_t *line = json_loads(line_of(message, LOG_JSON), JSON_REJECT_DUPLICATES, NULL);
    json_t *fields = json_pack("{ss ss ss}", "time", "1970-01-02T00:00:00.007Z", "level", "warning",
                               "message", shown);
    assert_true(json_equal(line, fields));
    json_decref(line);
    json_decref(fields);
}

TEST(ordinary_text_of_any_language_is_kept)
{
    assert_shown("Zoë says 你好 🐉", "Zoë says 你好 🐉");
    assert_shown("\",\"level\":\"error\\", "\",\"level\":\"error\\");
}

TEST(nothing_can_start_a_line_or_command_a_terminal)
{
    assert_shown("a\nb\rc\td\x7f", "a?b?c?d?");
    assert_shown("\x1b[2J \xc2\x9b[2J \xc2\x85", "?[2J ?[2J ?");
    assert_shown("\xe2\x80\xa8 \xe2\x80\xa9 \xe2\x80\xaez\xe2\x80\xac", "? ? ?z?");
}

TEST(each_byte_of_invalid_utf8_is_replaced)
{
    assert_shown("\xff \xc0\x8a \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x80", "? ?? ??? ???? ??");
}

TEST(a_long_message_is_cut_short_and_marked)
{
    char message[2 * LOG_MESSAGE_BYTES] = "", shown[LOG_MESSAGE_BYTES] = "";
    memset(message, '"', LOG_MESSAGE_BYTES - 1);
    assert_shown(message, message);
    memset(message, '"', sizeof message - 1);
    snprintf(shown, sizeof shown, "%.*s...", LOG_MESSAGE_BYTES - 4, message);
    assert_shown(message, shown);
}

TEST(any_bytes_make_one_line_of_json)
{
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        char message[32] = "";
        for (size_t i = 0; i < sizeof message - 1; i++)
            message[i] = (char)(1 + random_below(&random, UINT8_MAX));
        json_t *line = json_loads(line_of(message, LOG_JSON), 0, NULL);
        assert_non_null(line);
        assert_true(text_is_line(json_string_value(json_object_get(line, "message"))));
        json_decref(line);
    }
}

/* A child has the log, and a small pipe for its standard error. */
static struct log logged;
static pid_t child;
static int reader;

static void start(void (*act)(void), int pipe_flags)
{
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES) > 0);
    CHECK(fcntl(ends[1], F_SETFL, pipe_flags) == 0);
    child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(PATIENCE_S);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGPIPE, SIG_IGN);
        dup2(ends[1], STDERR_FILENO);
        close(ends[0]);
        log_open(&logged, LOG_INFO, LOG_TEXT);
        act();
        log_close(&logged);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    reader = ends[0];
}

static int wait_status(void)
{
    int status;
    CHECK(waitpid(child, &status, WUNTRACED) == child);
    return status;
}

/* Reads to the end, and returns the lines without their times. */
static const char *read_all(void)
{
    static struct buffer text;
    text.size = 0;
    FILE *file = fdopen(reader, "r");
    for (char line[LOG_LINE_BYTES]; fgets(line, sizeof line, file);) {
        const char *rest = strchrnul(line, ' ');
        buffer_append(&text, rest, (uint32_t)strlen(rest));
    }
    fclose(file);
    buffer_append(&text, "", 1);
    return (const char *)text.bytes;
}

static void log_each_level(void)
{
    for (enum log_level level = LOG_ERROR; level <= LOG_DEBUG; level++)
        log_format(&logged, level, "%u", level);
}

TEST(lines_of_the_level_and_graver_are_out_by_the_close)
{
    start(log_each_level, 0);
    assert_string_equal(read_all(), " error: 0\n warning: 1\n info: 2\n");
    assert_int_equal(wait_status(), 0);
}

static void *count_up(void *name)
{
    for (int i = 0; i < LINES_EACH; i++) log_format(&logged, LOG_INFO, "%c%d", *(char *)name, i);
    return NULL;
}

static void flood(void)
{
    static char names[THREADS] = {'a', 'b', 'c', 'd'};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, count_up, &names[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void flood_and_stop(void)
{
    flood();
    CHECK(log_dropped(&logged) > 0);
    raise(SIGSTOP);
    log_flush(&logged);
}

/* Each thread's lines are in order, and all are there or reported missing. */
static void assert_accounted_for(const char *text)
{
    long lines = 0, next[THREADS] = {0};
    for (char *end; *text; text = strchr(text, '\n') + 1) {
        const char *message = strchr(text, ':') + 2;
        if (strncmp(text, " warning: ", strlen(" warning: ")) == 0) {
            lines += strtol(message, &end, 10);
            assert_ptr_equal(strstr(end, " lines of the log were dropped"), end);
        } else {
            assert_in_range(*message, 'a', 'a' + THREADS - 1);
            long number = strtol(message + 1, &end, 10);
            assert_true(number >= next[*message - 'a'] && *end == '\n');
            next[*message - 'a'] = number + 1;
            lines++;
        }
    }
    assert_int_equal(lines, THREADS * LINES_EACH);
}

TEST(a_stalled_reader_holds_up_no_thread_and_is_told_what_it_missed)
{
    for (int flags = 0; flags <= O_NONBLOCK; flags += O_NONBLOCK) {
        start(flood_and_stop, flags);
        assert_true(WIFSTOPPED(wait_status()));
        kill(child, SIGCONT);
        assert_accounted_for(read_all());
        assert_int_equal(wait_status(), 0);
    }
}

static void log_until_dropped(void)
{
    while (log_dropped(&logged) == 0) {
        log_format(&logged, LOG_INFO, "anyone?");
        log_flush(&logged);
    }
}

TEST(lines_for_a_reader_that_has_gone_are_dropped)
{
    start(log_until_dropped, 0);
    close(reader);
    assert_int_equal(wait_status(), 0);
}

static void flood_and_die(void)
{
    flood();
    raise(SIGSTOP);
    log_fatal("the %s", "end");
}

TEST(last_words_find_room_in_a_full_queue)
{
    start(flood_and_die, 0);
    assert_true(WIFSTOPPED(wait_status()));
    kill(child, SIGCONT);
    assert_non_null(strstr(read_all(), "did not take them\n error: the end\n"));
    assert_int_equal(wait_status(), W_EXITCODE(EXIT_FAILURE, 0));
}

static void fail_a_check(void)
{
    log_format(&logged, LOG_INFO, "before");
    CHECK(getpid() < 0);
}

TEST(a_failed_check_is_logged_after_the_lines_before_it)
{
    start(fail_a_check, 0);
    const char *text = read_all();
    assert_ptr_equal(strstr(text, " info: before\n error: "), text);
    assert_non_null(strstr(text, ": CHECK(getpid() < 0) failed\n"));
    assert_int_equal(WTERMSIG(wait_status()), SIGABRT);
}

static void flood_and_fail_a_check(void)
{
    flood();
    fail_a_check();
}

TEST(a_failed_check_aborts_although_the_reader_is_stalled)
{
    start(flood_and_fail_a_check, 0);
    assert_int_equal(WTERMSIG(wait_status()), SIGABRT);
    close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_text_of_any_language_is_kept),
        cmocka_unit_test(nothing_can_start_a_line_or_command_a_terminal),
        cmocka_unit_test(each_byte_of_invalid_utf8_is_replaced),
        cmocka_unit_test(a_long_message_is_cut_short_and_marked),
        cmocka_unit_test(any_bytes_make_one_line_of_json),
        cmocka_unit_test(lines_of_the_level_and_graver_are_out_by_the_close),
        cmocka_unit_test(a_stalled_reader_holds_up_no_thread_and_is_told_what_it_missed),
        cmocka_unit_test(lines_for_a_reader_that_has_gone_are_dropped),
        cmocka_unit_test(last_words_find_room_in_a_full_queue),
        cmocka_unit_test(a_failed_check_is_logged_after_the_lines_before_it),
        cmocka_unit_test(a_failed_check_aborts_although_the_reader_is_stalled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
ESP_LOGI("my app", "connected to %s", name);
> connected to a
= INFO connected to {}

fprintf(logfile, "wrote %d blocks\n", n);
> wrote 4 blocks
= wrote {} blocks

syslog(LOG_WARNING, "%s: read %zu of %" PRIu64 " bytes: %m", __func__, got, want);
> add: read 1 of 2 bytes: Broken pipe
= WARN add: read {} of {} bytes: {}

fprintf(stderr, _("cannot open %.*s (%s)\n"), size, name, retry ? "again" : "once");
> cannot open a (once)
= cannot open {} (again) | cannot open {} (once)

char line[80];
snprintf(line, sizeof line, "slot %d", slot);
if (busy) strlcat(line, " is busy", sizeof line);
log_debug("%s", line);
> slot 2 is busy
= DEBUG slot {} | slot {} is busy

const char *who = "nobody";
find_user(&who);
log_info("owner is %s", who);
> owner is ada
= INFO owner is {}

perror("bind");
> bind: Address in use
= bind: {}

fputs("out of memory\n", stderr);
> out of memory
= out of memory

printk(KERN_ERR "link %d is down\n", n);
> link 0 is down
= link {} is down

ngx_log_error(NGX_LOG_NOTICE, c->log, 0, "worker %d exited", pid);
> worker 31 exited
= INFO worker {} exited

ESP_LOGW("wifi", "lost %d beacons", n);
> lost 3 beacons
= WARN lost {} beacons
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.c", f"static int *add(void) {{\n{code}\n}}", printed, statement)


def test_macros_from_a_header():
    files = {
        "say.h": """
            #define NAME "relay"
            #define SAY(fmt, ...) \\
                do { fprintf(stderr, NAME " says " fmt "\\n", ##__VA_ARGS__); } while (0)
        """,
        "main.c": 'int main(void) { SAY("port %d is taken", port); }',
    }
    [site] = [site for site in sites_of(files) if site.scope == "main.c"]
    assert (describe(site), site.function) == ("relay says port {} is taken", "main")


def test_writing_a_file_is_not_logging():
    assert (
        sites_of(
            {"a.c": 'void f() { fprintf(config, "port %d", n); login("guest user"); log_field(e, "user"); }'}
        )
        == []
    )

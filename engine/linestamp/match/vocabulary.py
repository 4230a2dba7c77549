"""The words that reading a line depends on. A change here can change hashes: see docs/identity.md."""

from typing import Final

# By Level. In upper case these are levels wherever a header can have one.
LEVEL_NAMES: Final = {
    1: "trace trc trac vrb verbose finest finer",
    2: "debug dbg debu fine",
    3: "info inf notice noti information informational",
    4: "warn warning wrn",
    5: "error err erro eror severe",
    6: "fatal ftl fata critical crit panic pani dpanic emerg emergency alert",
}
# Levels only as spelled here, and only with a mark such as a colon after them.
MARKED_LEVELS: Final = {
    "trce": 1, "silly": 1, "dbug": 2, "CONFIG": 2, "LOG": 3, "Note": 3, "Deprecated": 4, "fail": 5,
}  # fmt: skip
LEVEL_LETTERS: Final = {"V": 1, "T": 1, "D": 2, "I": 3, "W": 4, "E": 5, "F": 6, "C": 6}

MONTHS: Final = "January February March April May June July August September October November December"
WEEKDAYS: Final = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
# Minutes east of UTC. CST is the American one; IST and BST, which are as ambiguous, follow India and Britain.
ZONES: Final = {
    "UTC": 0, "GMT": 0, "WET": 0, "BST": 60, "CET": 60, "WEST": 60, "CEST": 120, "EET": 120, "EEST": 180,
    "MSK": 180, "IST": 330, "HKT": 480, "SGT": 480, "JST": 540, "KST": 540, "AEST": 600, "AEDT": 660,
    "NZST": 720, "NZDT": 780, "BRT": -180, "EDT": -240, "EST": -300, "CDT": -300, "CST": -360, "MDT": -360,
    "MST": -420, "PDT": -420, "PST": -480,
}  # fmt: skip

UNITS: Final = """
    B kB KB MB GB TB PB Kb Mb Gb kb mb gb KiB MiB GiB TiB K M G k byte bytes Bytes bps kbps Kbps Mbps Gbps
    ns us µs μs ms s m h d sec secs msec min mins hr hrs millis second seconds minute minutes hour hours day
    days nanoseconds microseconds milliseconds Hz kHz MHz GHz AM PM
"""
CONSTANTS: Final = "true false True False TRUE FALSE null NULL nil None NaN undefined localhost"
HTTP_METHODS: Final = "GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT"
PATH_BEGINNINGS: Final = "http https ws wss grpc tcp udp unix file ftp hdfs gs redis postgres mysql C D"
BEFORE_NAME: Final = "user User USER username Username"
BEFORE_FOR_NAME: Final = "password publickey"

# A dotted word that ends in one of these, or in any two letters, is a host or a file.
NAME_ENDINGS: Final = """
    com net org edu gov mil int info biz dev app cloud xyz top site online tech name arpa local localdomain
    localhost internal intranet lan corp home svc example test invalid
    txt log csv tsv json jsonl xml yaml yml toml ini cfg conf properties html htm css pdf doc docx xls xlsx
    png jpg jpeg gif svg ico webp wav zip tar tgz zst jar war exe dll dylib bin dat tmp bak lock pid sock pem
    crt sql sqlite parquet avro apk plist java scala cpp hpp php tsx jsx mjs c h
"""
# So is one that starts with one of these and has no capital: a package or an application id.
NAME_BEGINNINGS: Final = "www com org net io"
SOURCE_ENDINGS: Final = "java kt scala py go js mjs cjs ts jsx tsx cs rs c cc cpp cxx h hpp rb php"

# Words that are prose where a name or a tag could stand: "user created", "[failed]".
NEVER_NAMES: Final = """
    a about accepted access account accounts action activated activity added address after agent all allowed
    already an and are as assigned at attempted attribute auth authenticated authentication authorization
    authorized banned before blocked but by cache cached called can canceled cancelled cannot cart changed
    changes checked clicked closed code completed config configuration confirmed connected connection context
    could count created creation credentials data deactivated defined deleted deletion denied details did
    directory disabled disconnected does doesn done during email enabled ended entered error event exceeded
    exist exists expired failed failure fetched file finished for found from group groups had has have id ID
    ids if illegal in inactive initiated input interface into invalid invited is isn joined key left level
    limit list loaded locked logged logging login logout lookup made may message migrated missing mode
    modified must name names needs no not notification notified of offline ok on online opened or password
    permission permissions placed preferences process profile provided query quota rate reached record records
    registered registration rejected removed request requested requests requires reset retrieved role roles
    saved search selected sent session sessions settings should signed signup skipped space specified started
    state status stopped submitted subscribed succeeded success successfully suspended switch sync synced
    table that the timed timeout to token tried type unauthorized unknown unlocked unsubscribed update updated
    updates uploaded using validated validation verification verified via viewed was wasn were when which
    while with without
"""

# A level's name after one of these is a value: "status ERROR".
BEFORE_VALUES: Final = """
    an as at code event found from got has in is level mode no of on outcome priority received result returned
    severity state status the to type user value was with
"""

# Field names. Within each list, the earlier one wins.
MESSAGE_KEYS: Final = """
    log message msg MESSAGE Message @message @m RenderedMessage @mt MessageTemplate short_message textPayload
    event body Body
"""
LEVEL_KEYS: Final = """
    level_name levelname level lvl severity log.level loglevel log_level logLevel LogLevel Level LEVEL
    Severity severity_text severityText SeverityText @l @level
"""
PRIORITY_KEYS: Final = "PRIORITY pri"
TIME_KEYS: Final = """
    time timestamp @timestamp ts @t asctime datetime Timestamp Time TIME timeMillis time_local time_iso8601 t
    date __REALTIME_TIMESTAMP $date
"""
LOGGER_KEYS: Final = """
    logger logger_name loggerName log.logger SourceContext Category category target channel name module class
"""
FUNCTION_KEYS: Final = "function func funcName func_name code.function caller_method_name"
FILE_KEYS: Final = "caller source pathname filename file code.filepath caller_file_name"
LINE_KEYS: Final = "line lineno line_number code.lineno caller_line_number"
OTHER_SERVICE_KEYS: Final = "serviceName SYSLOG_IDENTIFIER ident container_name CONTAINER_NAME"
CONTAINER_KEYS: Final = "container_id CONTAINER_ID"
NESTING_KEYS: Final = "fields resource origin src"
# Added by a logging layer to any line, so they say nothing of which statement printed it.
CONTEXT_KEYS: Final = """
    trace_id traceId traceID traceid TraceId trace.id span_id spanId spanID spanid SpanId span.id trace_flags
    trace_sampled dd.trace_id dd.span_id request_id requestId requestID req_id reqId correlation_id
    correlationId pid tid thread thread_name hostname stream _p logtag kubernetes docker
"""
# In an event with no message, the values of these say what happened.
KIND_KEYS: Final = "event event_type eventType action op operation type kind method"


def with_abbreviations(names: str) -> dict[str, int]:
    """Each name and its first three letters, numbered from 1."""
    return {form: number for number, name in enumerate(names.split(), 1) for form in (name, name[:3])}


def numbered(words: str, number: int = 1) -> dict[str, int]:
    return dict.fromkeys(words.split(), number)

"""The libraries' names that *cross*: a test can use them from outside the candidate's process.

A test that watches its own process would pass any program that runs elsewhere. One that counts
threads with `threading.active_count()`, say, would never see those that the candidate leaks. There
is no end to the ways of watching, so this lists what is known to be harmless, and any other name
makes a check shared. A name covers everything below it, unless a longer name says otherwise.

Some names cross only if both ends of the bridge keep one kind of process-wide state alike, such as
the environment. Each such kind is a *facet* of `bridge/surroundings/`.
"""

# Modules that keep no state which a program could change and a test could then see.
_WHOLE_MODULES = """
    __future__ abc argparse array ast base64 binascii bisect bz2 cmath codecs collections
    collections.abc colorsys concurrent concurrent.futures configparser contextlib copy csv
    dataclasses datetime difflib email enum errno filecmp fnmatch fractions ftplib functools glob
    graphlib gzip hashlib heapq hmac html http io ipaddress itertools json keyword lzma math numbers
    operator os.path pathlib pickle plistlib posixpath pprint queue quopri re secrets shlex shutil
    smtplib sqlite3 ssl stat statistics string struct subprocess tarfile tempfile textwrap token
    tokenize tomllib types typing unicodedata unittest unittest.mock urllib uuid wave xml zipfile
    zlib zoneinfo
    argon2 bcrypt bs4 Crypto cryptography dateutil hypothesis jwt lxml mock numpy pandas pytest
    pytest_asyncio pytest_codebench pytz scipy yaml
"""
# Of the other modules, the names that are as harmless.
_PARTS = {
    "asyncio": """Barrier BoundedSemaphore BrokenBarrierError CancelledError Condition Event Future
        InvalidStateError LifoQueue Lock PriorityQueue Queue QueueEmpty QueueFull Semaphore Task
        TaskGroup TimeoutError ALL_COMPLETED FIRST_COMPLETED FIRST_EXCEPTION as_completed
        create_task ensure_future gather get_event_loop get_running_loop iscoroutine
        iscoroutinefunction isfuture new_event_loop run shield sleep timeout to_thread wait
        wait_for""",
    "calendar": """Calendar day_abbr day_name isleap leapdays month_abbr month_name monthrange
        timegm weekday""",
    "decimal": """DecimalException DivisionByZero InvalidOperation ROUND_CEILING ROUND_DOWN
        ROUND_FLOOR ROUND_HALF_DOWN ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP""",
    "inspect": """Parameter Signature getdoc isabstract isasyncgen isasyncgenfunction isawaitable
        isclass iscoroutine iscoroutinefunction isfunction isgenerator isgeneratorfunction ismethod
        signature getsource getsourcelines""",
    "os": """F_OK R_OK W_OK X_OK O_CREAT O_EXCL O_RDONLY O_RDWR O_TRUNC O_WRONLY PathLike access
        chdir chmod close cpu_count curdir devnull fdopen fsdecode fsencode fspath fsync getcwd
        getegid geteuid getgid getuid linesep link listdir lstat makedirs mkdir mkfifo name open
        pardir pathsep popen read readlink remove removedirs rename replace rmdir scandir sep stat
        stat_result strerror symlink truncate uname unlink urandom utime walk write""",
    "platform": "machine python_implementation python_version system",
    "random": """Random SystemRandom choice choices expovariate gauss getrandbits normalvariate
        randbytes randint random randrange sample shuffle triangular uniform""",
    "requests": "ConnectionError HTTPError RequestException Timeout exceptions",
    "signal": "SIGHUP SIGINT SIGKILL SIGPIPE SIGTERM Signals",
    "socket": """AF_INET AF_INET6 AF_UNIX SHUT_RDWR SHUT_WR SOCK_DGRAM SOCK_STREAM SOL_SOCKET
        SO_REUSEADDR create_connection create_server error gaierror herror inet_aton inet_ntoa
        socket socketpair timeout""",
    "sys": """byteorder executable exit float_info get_int_max_str_digits hexversion implementation
        maxsize maxunicode platform set_int_max_str_digits version version_info""",
    "threading": """Barrier BoundedSemaphore BrokenBarrierError Condition Event Lock RLock Semaphore
        Thread Timer get_ident local""",
    "time": """ctime gmtime localtime mktime monotonic monotonic_ns perf_counter perf_counter_ns
        sleep strftime strptime struct_time time time_ns""",
}
# By facet, the names that cross once both ends follow it.
_FOLLOWED = {
    "arguments": "sys.argv",
    "decimal": "decimal.Decimal",
    "descriptors": "sys.__stderr__ sys.__stdout__",
    "environment": """os.environ os.getenv os.path.expanduser os.path.expandvars pathlib.Path.home
        shutil.which""",
    "logs": """logging.CRITICAL logging.DEBUG logging.ERROR logging.FATAL logging.FileHandler
        logging.Formatter logging.Handler logging.INFO logging.LogRecord logging.Logger
        logging.NOTSET logging.NullHandler logging.StreamHandler logging.WARN logging.WARNING
        logging.basicConfig logging.critical logging.debug logging.disable logging.error
        logging.getLevelName logging.getLogger logging.handlers logging.info logging.root
        logging.shutdown logging.warning""",
    "numpy_random": "numpy.random.get_state numpy.random.seed numpy.random.set_state",
    "patches": """contextlib.redirect_stderr contextlib.redirect_stdout mock.patch
        pytest.MonkeyPatch sys.stderr sys.stdin sys.stdout unittest.mock.patch""",
    "random": "random.getstate random.seed random.setstate",
    "switch_interval": "sys.getswitchinterval sys.setswitchinterval",
    "time_zone": "time.tzset",
    "umask": "os.umask",
    "warnings": """pytest.deprecated_call pytest.mark.filterwarnings pytest.warns
        warnings.catch_warnings warnings.filterwarnings warnings.resetwarnings
        warnings.simplefilter warnings.warn""",
}
# What does not cross, though it is inside a name above: registries, settings, and functions that
# run the code which they are given.
_EXCEPTIONS = """
    codecs.register codecs.register_error
    codecs.lookup codecs.lookup_error concurrent.futures.ProcessPoolExecutor csv.field_size_limit
    csv.get_dialect csv.list_dialects csv.register_dialect logging.Logger.manager
    numpy.errstate numpy.get_printoptions numpy.geterr numpy.printoptions numpy.set_printoptions
    numpy.seterr pandas.get_option pandas.option_context pandas.options pandas.set_option
    pytest.Pytester pytest.main shutil.get_archive_formats shutil.get_unpack_formats
    sqlite3.adapters sqlite3.converters sqlite3.register_adapter sqlite3.register_converter
    tempfile.tempdir typing.get_type_hints urllib.request.install_opener
    xml.etree.ElementTree.register_namespace
"""

# What a name needs if it crosses with no facet.
HARMLESS = ""


def _listed_names() -> dict[str, str | None]:
    """By dotted name, the facet that it needs, `HARMLESS`, or None for one that does not cross."""
    listed: dict[str, str | None] = {}
    for module in _WHOLE_MODULES.split():
        listed[module] = HARMLESS
    for module, names in _PARTS.items():
        for name in names.split():
            listed[f"{module}.{name}"] = HARMLESS
    for facet, names in _FOLLOWED.items():
        for name in names.split():
            listed[name] = facet
    for name in _EXCEPTIONS.split():
        listed[name] = None
    return listed


_NAMES = _listed_names()
# The dotted names that are known to be modules, even where a test gets one by `from ... import`.
MODULES = {*_WHOLE_MODULES.split(), *_PARTS, "builtins", "logging", "numpy.random", "warnings"}

# By the name of a fixture, or of an attribute of any object, the facets that it needs.
BY_BARE_NAME = {
    "assertLogs": ("logs",),
    "assertNoLogs": ("logs",),
    "assertWarns": ("warnings",),
    "assertWarnsRegex": ("warnings",),
    "capfd": ("patches", "descriptors"),
    "capfdbinary": ("patches", "descriptors"),
    "caplog": ("logs",),
    "capsys": ("patches",),
    "capsysbinary": ("patches",),
    "delattr": ("patches",),
    "mocker": ("patches",),
    "recwarn": ("warnings",),
    "setattr": ("patches",),
    "st_mode": ("umask",),
}
# The built-in functions that reach names which the source does not show.
OPAQUE_BUILTINS = {"__import__", "breakpoint", "compile", "eval", "exec"}
# The attributes, of any object, that lead to frames, code or the import system.
OPAQUE_ATTRIBUTES = set(
    """__builtins__ __closure__ __code__ __globals__ __loader__ __path__ __sizeof__ __spec__
    __subclasses__ __traceback__ ag_frame cr_frame gi_frame syspath_prepend tb traceback""".split()
)
# The pytest plugins, by their top-level module, that change the process only through the names
# above. Any other that a task requires makes its checks shared.
PLUGINS = {"_hypothesis_pytestplugin", "anyio", "pytest_asyncio", "pytest_mock", "pytest_timeout"}


def facet_of(name: str) -> str | None:
    """The facet that a dotted name needs, `HARMLESS`, or None if it is not known to cross."""
    listed = name
    while listed and listed not in _NAMES:
        listed = listed.rpartition(".")[0]
    if not listed:
        return None
    # A private name is not covered by the one above it, though a special one like `__name__` is.
    below = name.removeprefix(listed)
    is_private = "._" in below.replace(".__", "")
    if is_private or name.endswith(".__dict__"):
        return None
    return _NAMES[listed]


def is_listed(name: str) -> bool:
    """Whether this very name has an entry, as one that crosses or as an exception."""
    return name in _NAMES

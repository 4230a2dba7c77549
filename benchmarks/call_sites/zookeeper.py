"""Runs three of Debian's ZooKeeper at DEBUG: an election, clients, the leader's death and its return."""

import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from benchmarks.call_sites.processes import bare_environment, free_ports, running, wait_until
from benchmarks.call_sites.scoring import Printed
from benchmarks.harness import Unavailable, need_program

JARS = Path("/usr/share/java")
JAR = JARS / "zookeeper.jar"
_LOGGING = """
log4j.rootLogger=DEBUG, out
log4j.appender.out=org.apache.log4j.ConsoleAppender
log4j.appender.out.layout=org.apache.log4j.PatternLayout
log4j.appender.out.layout.ConversionPattern=@@%F:%L@@%d{ISO8601} [myid:%X{myid}] - %-5p [%t] %c - %m%n
"""
_EVENT = re.compile(r"@@(\w+\.java):(\d+)@@(.*)")
_COMMANDS = """create /shop open
create -e /shop/lock
create -s /shop/order- paid
get -w /shop
set /shop closed
ls -w -R /shop
addWatch /shop
create /shop/cart full
create /shop/cart again
get /absent
addauth digest clerk:secret
setAcl /shop/cart auth:clerk:r
setquota -n 2 /shop
create /shop/over quota
sync /shop
config
deleteall /shop
quit
"""


def record(folder: Path) -> list[Printed]:
    if not JAR.exists():
        raise Unavailable("needs Debian's libzookeeper-java")
    (folder / "log4j.properties").write_text(_LOGGING)
    class_path = [folder, JAR, JARS / "slf4j-log4j12.jar", JARS / "log4j-1.2.jar"]
    java = [
        need_program("java"),
        "-Xmx128m",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        ":".join(map(str, class_path)),
    ]
    ports = free_ports(9)
    clients = ports[:3]
    peers = "".join(f"server.{n}=127.0.0.1:{ports[3 + n]}:{ports[6 + n]}\n" for n in range(3))
    with ExitStack() as stack:

        def start(number: int) -> subprocess.Popen[bytes]:
            (data := folder / f"data{number}").mkdir(exist_ok=True)
            (data / "myid").write_text(str(number))
            (config := folder / f"{number}.cfg").write_text(
                f"tickTime=1000\ninitLimit=30\nsyncLimit=10\nsnapCount=20\ndataDir={data}\n{peers}"
                f"clientPortAddress=127.0.0.1\nclientPort={clients[number]}\n"
                "admin.enableServer=false\n4lw.commands.whitelist=srvr\nautopurge.purgeInterval=1\n"
            )
            command = [*java, "org.apache.zookeeper.server.quorum.QuorumPeerMain", str(config)]
            return stack.enter_context(running(command, folder / f"server{number}.log"))

        def work_through(number: int) -> None:
            wait_until(lambda: _mode(clients[number]), "a quorum")
            command = [*java, "org.apache.zookeeper.ZooKeeperMain", "-server", f"127.0.0.1:{clients[number]}"]
            with (folder / "client.log").open("ab") as log:
                script, environment = _COMMANDS.encode(), bare_environment()
                subprocess.run(command, input=script, stdout=log, stderr=log, env=environment, timeout=120)

        servers = [start(number) for number in range(3)]
        work_through(0)
        leader = [_mode(port) for port in clients].index("leader")
        servers[leader].terminate()
        servers[leader].wait()
        wait_until(lambda: "leader" in (_mode(clients[n]) for n in range(3) if n != leader), "an election")
        work_through((leader + 1) % 3)
        start(leader)
        work_through(leader)
    events = (_EVENT.findall(log.read_text(errors="replace")) for log in sorted(folder.glob("*.log")))
    return [Printed(file, int(line), text) for log in events for file, line, text in log]


def _mode(port: int) -> str:
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
            connection.sendall(b"srvr")
            found = re.search(rb"Mode: (\w+)", connection.makefile("rb").read())
    except OSError:
        return ""
    return found[1].decode() if found else ""

from tests.support.extraction import sites_of


def loggers(files):
    return [site.logger for site in sites_of(files)]


def test_an_imported_logger_keeps_its_name():
    files = {
        "shop/__init__.py": "",
        "shop/log.py": "logger = logging.getLogger(__package__)",
        "till/__init__.py": "",
        "till/log.py": "logger = logging.getLogger(__name__)",
        "shop/cart.py": 'from .log import logger\ndef add():\n    logger.info("Added")',
    }
    assert loggers(files) == ["shop"]


def test_an_inherited_logger_keeps_its_name():
    files = {
        "Node.java": "package net; class Node { static final Logger LOG = getLogger(Node.class); }",
        "Peer.java": "package net; class Peer<T> extends Node {}",
        "Lead.java": 'package app; import net.Peer; class Lead extends Peer<A> {{ LOG.info("Up"); }}',
    }
    assert loggers(files) == ["net.Node"]


def test_a_logger_that_is_passed_in_or_belongs_to_another_object_has_no_name():
    source = """
        logger = logging.getLogger("shop")
        def add(logger):
            logger.info("Added")
        def pay():
            till.logger.info("Paid")
            logging.info("Done")
    """
    assert loggers({"cart.py": source}) == ["", "", "root"]

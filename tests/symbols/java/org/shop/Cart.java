package org.shop;

import java.text.MessageFormat;
import java.util.List;
import java.util.Locale;
import java.util.logging.Level;
import org.slf4j.Logger;

public class Cart {
    private static final Logger LOG = Logger.getLogger(Cart.class);
    private static final java.util.logging.Logger JUL = java.util.logging.Logger.getLogger("legacy");
    private static final String PREFIX = "cart ";

    static { LOG.info("class loaded"); }

    Cart(long id, double total, String user) {
        LOG.info(PREFIX + id + " of " + user + " costs " + total + '!');
    }

    void formats(String user, int count) {
        LOG.debug("user {} has {} items, {}", user, count, count > 9 ? "a full cart" : "room for more");
        LOG.info(String.format(Locale.ROOT, "%s ordered %d items", user, count));
        LOG.info(MessageFormat.format("{1} items for {0}", user, count));
        JUL.log(Level.WARNING, "slow query for {0}", user);
        JUL.fine(() -> "lazily built for " + user);
        LOG.atWarn().addKeyValue("user", user).log("fluent message");
        System.out.println("größe 🛒 " + count);
        new StringBuilder("never logged ").append(user).toString();
    }

    void builders(List<String> items, boolean gift) {
        StringBuilder order = new StringBuilder("order placed");
        if (gift) {
            order.append(" as a gift");
        }
        LOG.info(order.toString());
        StringBuilder listed = new StringBuilder(64).append("items:");
        for (String item : items) {
            listed.append(' ').append(item);
        }
        LOG.info(listed.toString());
    }

    void branches(int code) {
        String outcome;
        switch (code) {
            case 1: outcome = "payment accepted"; break;
            case 2: outcome = "payment declined"; break;
            case 900: outcome = "payment pending"; break;
            default: return;
        }
        try {
            LOG.info(outcome);
        } catch (IllegalStateException e) {
            LOG.warn("checkout failed", e);
        } catch (RuntimeException e) {
            LOG.warn("checkout failed", e);
        } finally {
            LOG.info("checkout over");
        }
    }

    void closures(List<String> items) {
        items.forEach(item -> items.forEach(other -> LOG.info("comparing {}", item)));
        new Runnable() {
            public void run() { LOG.info("anonymous at work"); }
        }.run();
    }

    void wrapped(String user) {
        Audit.logEvent("refund for " + user);
        Ledger.note(7, "entry booked");
    }

    static class Line {
        void remove() { LOG.error("line {} is gone", this); }
    }
}

class Audit {
    static final Logger LOG = Logger.getLogger("audit");

    static void logEvent(String message) { LOG.info(message); }
}

class Ledger extends Audit {
    void close() { LOG.info("ledger closed"); }

    static native void note(int account, String text);
}

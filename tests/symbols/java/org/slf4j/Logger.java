package org.slf4j;

/** Just enough of the logger's shape to compile against. */
public interface Logger {
    static Logger getLogger(Class<?> owner) { return null; }
    static Logger getLogger(String name) { return null; }
    void debug(String format, Object... arguments);
    void info(String message);
    void info(String format, Object argument);
    void warn(String message, Throwable cause);
    void error(String format, Object... arguments);
    Event atWarn();

    interface Event {
        Event addKeyValue(String key, Object value);
        void log(String message);
    }
}

// A phone that loses its signal leaves a request hanging, not failed. Every step is safe to send again.
htmx.config.timeout = 20_000;

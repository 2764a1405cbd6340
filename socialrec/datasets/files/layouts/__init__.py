"""Published data sets whose files need more than a mapping of columns."""

from socialrec.datasets.files.layouts import retail, stack_exchange, wechat, yelp

LAYOUTS = [*retail.LAYOUTS, *stack_exchange.LAYOUTS, *wechat.LAYOUTS, *yelp.LAYOUTS]

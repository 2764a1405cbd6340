import pytest
from django.core.exceptions import ImproperlyConfigured

from socialrec.addresses import broker


@pytest.mark.parametrize("url", ["localhost:6379", "redis:6379", "redis", "http://cache"])
def test_a_redis_url_without_its_scheme_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="redis://"):
        broker(url)


@pytest.mark.parametrize("url", ["", "redis://cache/1", "redis+socket:///run/redis.sock"])
def test_a_plain_redis_url_is_taken_as_written(url):
    assert broker(url) == url

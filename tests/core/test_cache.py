from workbench.core.cache import Cache


def test_the_least_recently_used_goes_first():
    cache = Cache(2)
    cache.put("a", 1)
    cache.put("b", 2)
    assert cache.obtain("a", lambda: -1) == 1
    cache.put("c", 3)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]


def test_weights_count_but_the_latest_always_stays():
    cache = Cache(10, len)
    for text in ("aaaa", "bbbb", "cccc"):
        cache.put(text[0], text)
    assert [key in cache for key in "abc"] == [False, True, True]
    cache.put("d", "d" * 50)
    assert [key in cache for key in "bcd"] == [False, False, True]

"""A watched test's calls have no marker, and nothing shows whether markers are added after them.

A mock of your own function, or a path that is no provider's, may stand above the code that adds
the markers or below it. If it stands below, the markers are lost. The kit cannot tell which, so it
judges the calls as if they were finished requests. Where they would then lose the cache, and the
test sends no other request with a marker, there is no verdict and the test does not pass.

If the function is given the finished request, put a spy in its place: `patch("app.send",
cachecheck.spy())`. If it adds the markers itself, mock the SDK's method inside it, or ignore this
rule in the test or in the settings.
"""

# There is no `check`: only the watcher knows what took a call.
EFFECT = "miss"

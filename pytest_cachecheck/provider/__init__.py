"""A fake provider on loopback that really caches. `server.CacheServer` is the way in.

    listener (HTTP) -> app -> endpoints, apis (read) -> core: audit, simulator, player, speech -> apis (write)

It judges nothing itself: rejections are the engine's findings, and usage is the simulator's.
"""

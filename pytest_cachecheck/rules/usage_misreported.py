"""A gateway told its client other token counts than the provider gave.

The client's bill, its hit ratio and its moment to compact all come from usage. Messages leaves reads and
writes out of `input_tokens`, and chat includes them in `prompt_tokens`, so a count that is only renamed is
wrong. In a Messages stream, later counts replace earlier ones and are not added to them. It is only a
warning if chat's count of writes is missing, or the share of writes that last an hour.

Pass each count on under the name, and with the meaning, that it has in the client's dialect.
"""

# There is no `check`: only `conform --gateway` has both the provider's answer and the gateway's.
EFFECT = "miss"

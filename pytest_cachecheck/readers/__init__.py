"""Files in, Exchanges out. A reader knows how traffic is stored and never interprets a prompt."""

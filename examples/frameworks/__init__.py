"""Real client libraries under the kit. Importing this package keeps them from reaching for any other host."""

import os

# Some are read when their library is imported, which is before any fixture runs.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

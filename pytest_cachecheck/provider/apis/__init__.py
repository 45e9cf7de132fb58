"""Each API's spelling of a request's options, an answer and an error: a module for each."""

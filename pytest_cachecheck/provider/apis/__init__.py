"""Each API's spelling of a request's wishes, an answer and an error: a module for each."""

// The harness that connects a Go request builder to the conformance suite:
//
//	go build -o builder . && pytest-cachecheck conform -- ./builder
//
// With -naive it runs a builder that the suite fails.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"os"
)

func main() {
	naive := flag.Bool("naive", false, "mark the last block, whatever it is")
	flag.Parse()
	build := PlaceBreakpoints
	if *naive {
		build = MarkWhateverIsLast
	}

	// Unlike a bufio.Scanner, a Decoder has no limit on the length of a line.
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var question struct {
			ID      string  `json:"id"`
			Request Request `json:"request"`
		}
		if err := in.Decode(&question); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(map[string]any{"id": question.ID, "body": build(question.Request)}); err != nil {
			log.Fatal(err)
		}
	}
}

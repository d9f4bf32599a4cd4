package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// statsDigest takes the figures of the features from the JSON of stats. It rounds to a float32, since
// Python writes a feature's float as a double, and sums in another order.
func statsDigest(r io.Reader) (digest, error) {
	type span struct{ Least, Mean, Greatest float32 }
	hash, decoder := sha256.New(), json.NewDecoder(r)
	for features := 0; ; {
		var stat struct {
			Path                  string
			Set, Count, Distinct  int64
			Lengths, Range, Sizes span
			Commonest             []struct{ Count int64 }
		}
		switch err := decoder.Decode(&stat); {
		case errors.Is(err, io.EOF) && features > 0:
			return digest(hash.Sum(nil)), nil
		case err != nil:
			return digest{}, fmt.Errorf("after the figures of %d features: %w", features, err)
		case strings.HasSuffix(stat.Path, ".value[*]"):
			fmt.Fprintln(hash, stat)
			features++
		}
	}
}

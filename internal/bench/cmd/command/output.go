package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// An output is what is kept of all that a process printed.
type output struct {
	size   int64
	start  []byte
	digest digest
}

func (o *output) Write(p []byte) (int, error) {
	o.size += int64(len(p))
	o.start = append(o.start, p[:min(len(p), 200-len(o.start))]...)
	return len(p), nil
}

func (o *output) String() string { return fmt.Sprintf("%d bytes that start with %q", o.size, o.start) }

func (o *output) reader(reduce reducer) func(io.Reader) error {
	return func(r io.Reader) (err error) {
		o.digest, err = reduce(io.TeeReader(r, o))
		return err
	}
}

// amount is the number that the output states, if it is a count, or else its length.
func (o *output) amount(isCount bool) float64 {
	if !isCount {
		return float64(o.size)
	}
	count, _ := strconv.ParseFloat(string(bytes.TrimSpace(o.start)), 64) // 0 fails the check of growth
	return count
}

type digest [sha256.Size]byte

// A reducer gives the same digest for outputs that mean the same.
type reducer func(io.Reader) (digest, error)

// after returns a reducer of what a program makes of the output.
func (reduce reducer) after(ctx context.Context, args []string) reducer {
	return func(r io.Reader) (digest, error) {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Stdin, cmd.Stderr = r, os.Stderr
		parsed, err := cmd.Output()
		if err != nil {
			return digest{}, fmt.Errorf("%v: %w", cmd, err)
		}
		return reduce(bytes.NewReader(parsed))
	}
}

func exactDigest(r io.Reader) (digest, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return digest(hash.Sum(nil)), err
}

// jsonDigest ignores spacing, the order of keys and the spelling of numbers.
func jsonDigest(r io.Reader) (digest, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return digest{}, err
	}
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return digest{}, err
	}
	regular, err := json.Marshal(value)
	return sha256.Sum256(regular), err
}

// csvDigest ignores quoting, and the digits of a number that a float32 does not hold.
func csvDigest(r io.Reader) (digest, error) {
	rows, hash := csv.NewReader(r), sha256.New()
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return digest(hash.Sum(nil)), nil
		} else if err != nil {
			return digest{}, err
		}
		for i, cell := range row {
			if number, err := strconv.ParseFloat(cell, 32); err == nil && strings.Contains(cell, ".") {
				row[i] = strconv.FormatFloat(number, 'f', -1, 32)
			}
		}
		fmt.Fprintf(hash, "%q\n", row)
	}
}

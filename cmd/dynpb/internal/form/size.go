package form

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Size is a flag that takes a number of bytes, such as 500, 64MiB or 1GB.
type Size int

// Largest is the size limit of a binary message.
const Largest Size = math.MaxInt32

// RecordLimit is that of a record, and of JSON and text, as the library has it.
const RecordLimit Size = 256 << 20

var units = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	"kb": 1e3, "mb": 1e6, "gb": 1e9,
}

// Set is part of pflag.Value. No message is larger than 2 GiB - 1, so a larger
// size stands for that.
func (s *Size) Set(text string) error {
	rest := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, rest), 64)
	number *= units[strings.ToLower(strings.TrimSpace(rest))]
	if err != nil || number < 1 {
		return errors.New("it is a size such as 500, 64MiB or 1GB")
	}
	*s = Size(min(number, float64(Largest)))
	return nil
}

// String gives the size in the largest unit that keeps it exact.
func (s Size) String() string {
	switch {
	case s == 0:
		return ""
	case s == Largest:
		return "2 GiB - 1"
	case s%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", s>>20)
	}
	return fmt.Sprintf("%d bytes", int(s))
}

// Type is part of pflag.Value.
func (s Size) Type() string { return "SIZE" }

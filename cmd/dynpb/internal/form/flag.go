package form

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/internal/strs"
)

// The values that flags may take.
var (
	Formats      = []dynamic.Format{dynamic.Binary, dynamic.JSON, dynamic.Text}
	Framings     = []record.Framing{Unframed, record.Delimited, record.TFRecord, record.GRPC, record.Confluent}
	Compressions = []Compression{"", Gzip, Zstd}
	Encodings    = []Encoding{"", Base64, Hex}
)

// Choice is a flag that takes one of a few values.
type Choice[T comparable] struct {
	Value T
	Given bool

	values []T
	names  []string
}

// Register adds the flag to cmd, with the values in its help and completion.
func (c *Choice[T]) Register(cmd *cobra.Command, name string, values []T, usage string) {
	c.values = values
	for _, value := range values {
		word := fmt.Sprint(value)
		if word == "" || word == Unframed.String() {
			word = "none"
		}
		c.names = append(c.names, word)
	}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.names, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.names, cobra.ShellCompDirectiveNoFileComp))
}

// Or returns the flag's value if it was given, and otherwise fallback.
func (c *Choice[T]) Or(fallback T) T {
	if c.Given {
		return c.Value
	}
	return fallback
}

// Set is part of pflag.Value.
func (c *Choice[T]) Set(word string) error {
	for i, name := range c.names {
		if strings.EqualFold(name, word) {
			c.Value, c.Given = c.values[i], true
			return nil
		}
	}
	return fmt.Errorf("it is one of %s%s", strings.Join(c.names, ", "), strs.DidYouMean(word, c.names))
}

// String is part of pflag.Value. It gives the default, which is no choice.
func (c *Choice[T]) String() string { return "" }

// Type is part of pflag.Value.
func (c *Choice[T]) Type() string { return "NAME" }

// Size is a flag that takes a number of bytes, such as 500, 64MiB or 1GB.
type Size int

// Largest is the size limit of a binary message.
const Largest Size = math.MaxInt32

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

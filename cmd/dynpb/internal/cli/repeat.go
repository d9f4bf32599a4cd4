package cli

import (
	"errors"
	"slices"

	"github.com/spf13/pflag"
)

// This file says what a flag means when it is given twice. Left alone, pflag would drop the first value in silence.

// eitherFlag is a filter that holds if any of the given ones does.
type eitherFlag struct{ filter *string }

func (f eitherFlag) Set(filter string) error {
	if filter == "" {
		return errors.New("it is empty; give a filter, or leave the flag out")
	}
	if *f.filter != "" {
		filter = *f.filter + " || " + filter // no operator binds more loosely
	}
	*f.filter = filter
	return nil
}

func (eitherFlag) String() string { return "" }
func (eitherFlag) Type() string   { return "stringArray" }

// onceFlag refuses a second value that differs from the first.
type onceFlag struct {
	pflag.Value
	first *string
}

func (o *onceFlag) Set(value string) error {
	if o.first != nil && *o.first != value {
		return errors.New("the flag takes one value, and has been given another already")
	}
	o.first = &value
	return o.Value.Set(value)
}

// refuseRepeats makes a onceFlag of a flag that holds one value, unless it is a switch.
func refuseRepeats(flag *pflag.Flag) {
	if !slices.Contains([]string{"bool", "stringArray", "stringSlice"}, flag.Value.Type()) {
		flag.Value = &onceFlag{Value: flag.Value}
	}
}

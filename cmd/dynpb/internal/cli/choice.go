package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/form"
	"github.com/dynpb/dynpb/internal/strs"
)

// choiceFlag is a flag that takes one of a few values.
type choiceFlag[T comparable] struct {
	choice *form.Choice[T]
	values []T
	names  []string
}

// addChoice adds such a flag to cmd, with the values in its help and completion.
func addChoice[T comparable](cmd *cobra.Command, choice *form.Choice[T], name string, values []T, usage string) {
	c := choiceFlag[T]{choice: choice, values: values}
	for _, value := range values {
		word := fmt.Sprint(value)
		if word == "" || word == form.Unframed.String() {
			word = "none"
		}
		c.names = append(c.names, word)
	}
	cmd.Flags().Var(&c, name, usage+": "+strings.Join(c.names, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.names, cobra.ShellCompDirectiveNoFileComp))
}

func (c *choiceFlag[T]) Set(word string) error {
	for i, name := range c.names {
		if strings.EqualFold(name, word) {
			*c.choice = form.Choice[T]{Value: c.values[i], Given: true}
			return nil
		}
	}
	return fmt.Errorf("it is one of %s%s", strings.Join(c.names, ", "), strs.DidYouMean(word, c.names))
}

func (*choiceFlag[T]) String() string { return "" }
func (*choiceFlag[T]) Type() string   { return "NAME" }

// switchFlag is a bool flag whose absence differs from =false.
type switchFlag form.Choice[bool]

func addSwitch(cmd *cobra.Command, choice *form.Choice[bool], name, usage string) {
	cmd.Flags().VarPF((*switchFlag)(choice), name, "", usage).NoOptDefVal = "true"
}

func (s *switchFlag) Set(word string) (err error) {
	s.Given = true
	s.Value, err = strconv.ParseBool(word)
	return err
}

func (*switchFlag) String() string { return "" }
func (*switchFlag) Type() string   { return "bool" }

package report

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

// Choose defines a flag that narrows *items to those it names, in their own order.
func Choose[T any](flagName string, items *[]T, name func(T) string) {
	all := *items
	var names []string
	for _, item := range all {
		names = append(names, name(item))
	}
	flag.Func(flagName, "only these `names`, with commas between: "+strings.Join(names, ", "), func(list string) error {
		chosen := strings.Split(list, ",")
		for _, one := range chosen {
			if !slices.Contains(names, one) {
				return fmt.Errorf("there is no %q", one)
			}
		}
		*items = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(chosen, name(item)) })
		return nil
	})
}

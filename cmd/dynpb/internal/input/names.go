package input

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// IsFile reports whether an operand names a regular file.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsMissing reports whether an operand names neither a file nor standard input.
func IsMissing(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist) && name != Stdin
}

// IsAmong reports whether name is a regular file that one of the operands names too.
func IsAmong(name string, operands []string) bool {
	file, err := os.Stat(name)
	return err == nil && file.Mode().IsRegular() && slices.ContainsFunc(operands, func(operand string) bool {
		other, err := os.Stat(operand)
		return err == nil && os.SameFile(file, other)
	})
}

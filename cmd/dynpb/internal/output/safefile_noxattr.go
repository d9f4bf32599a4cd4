//go:build unix && !linux && !darwin

package output

import "os"

func keepAttributes(*os.File, string) error { return nil }

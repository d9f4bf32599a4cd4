package inspect

import "log/slog"

// LogValue gives package slog the change as [Change.String] does, so with secrets masked.
// It implements [slog.LogValuer], which slog does not look for inside a slice.
func (c Change) LogValue() slog.Value { return slog.StringValue(c.String()) }

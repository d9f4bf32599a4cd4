package inspect

import (
	"log/slog"

	"github.com/dynpb/dynpb/internal/tree"
)

// LogValue gives package slog the change as [Change.String] does, so with secrets masked.
// It implements [slog.LogValuer].
func (c Change) LogValue() slog.Value { return slog.StringValue(c.String()) }

// MarshalJSON is [Change.JSON], so that encoding/json masks secrets too, and with it slog's
// JSON handler for a slice of changes. It implements json.Marshaler.
func (c Change) MarshalJSON() ([]byte, error) { return c.JSON(), nil }

// String returns the place's path and its value, with secrets masked.
func (p *Place) String() string {
	if p.isZero() {
		return "<nil>"
	}
	place, _ := tree.PlaceOf(p.at.Steps).Masked(p.at.From.Secret)
	return place.String() + ": " + p.Value().String()
}

// LogValue is [dynamic.Value.LogValue] of the place's value.
func (p *Place) LogValue() slog.Value { return p.Value().LogValue() }

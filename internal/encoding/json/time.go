package json

import (
	"strings"
	"time"

	"github.com/dynpb/dynpb/internal/encoding"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/wire"
)

// Time reads a Timestamp or a Duration, whichever t is, as people type one.
func Time(t *wire.Table, text string) (seconds int64, nanos int32, _ *errs.Error) {
	want := "a duration such as 1.5s"
	if t.WellKnown == wire.Timestamp {
		if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return at.Unix(), int32(at.Nanosecond()), nil
		}
		want = "an RFC 3339 time such as 2006-01-02T15:04:05Z"
	} else if span, err := time.ParseDuration(text); err == nil {
		return int64(span / time.Second), int32(span % time.Second), nil
	} else if seconds, nanos, ok := parseDuration(text); ok {
		// Seconds beyond the 292 years of a time.Duration are still valid.
		return seconds, nanos, nil
	}
	return 0, 0, errs.New(errs.ErrValue, "expected %s, not %s", want, strs.Brief(text))
}

const nanoDigits = 9

// parseTimestamp reads a time of the years 1 to 9999 that loses no digit.
func parseTimestamp(text string) (seconds int64, nanos int32, ok bool) {
	const first, last = -62135596800, 253402300799
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || at.Unix() < first || at.Unix() > last {
		return 0, 0, false
	}
	if point := strings.IndexAny(text, ".,"); point >= 0 && strings.IndexAny(text[point+1:], "Z+-") > nanoDigits {
		return 0, 0, false
	}
	return at.Unix(), int32(at.Nanosecond()), true
}

// parseDuration reads seconds with the unit s, up to 10,000 years of them.
func parseDuration(text string) (seconds int64, nanos int32, ok bool) {
	const longest = 315576000000
	text, ok = strings.CutSuffix(text, "s")
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	src := strs.UnsafeBytes(text)
	whole, point := encoding.Digits(src, 0, 0)
	fraction, end, digits := uint64(0), point, 0
	if point < len(src) && src[point] == '.' {
		fraction, end = encoding.Digits(src, point+1, 0)
		digits = end - point - 1
	}
	if !ok || end < len(src) || point+digits == 0 || digits > nanoDigits || point > encoding.ExactDigits || whole > longest || point > 1 && src[0] == '0' {
		return 0, 0, false
	}
	for range nanoDigits - digits {
		fraction *= 10
	}
	if negative {
		return -int64(whole), -int32(fraction), true
	}
	return int64(whole), int32(fraction), true
}

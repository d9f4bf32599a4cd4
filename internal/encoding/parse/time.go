package parse

import (
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"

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
	} else if long := new(durationpb.Duration); protojson.Unmarshal(strs.AppendJSON(nil, text), long) == nil {
		// Seconds beyond the 292 years of a time.Duration are still valid.
		return long.Seconds, long.Nanos, nil
	}
	return 0, 0, errs.New(errs.ErrValue, "expected %s, not %s", want, strs.Brief(text))
}

package feed

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file has the warnings of a path or a value that may not mean what it seems to.

// WarnOf passes on what a report says that a path could not see, or has only assumed.
func WarnOf(report *dynamic.Report, warn func(console.Warning)) {
	if report.FilterDefault != "" {
		warn(filterDefault(report.FilterDefault))
	}
	if report.Unknown != "" {
		warn(console.Warning{Format: `at %s: ".." does not look inside unknown fields, such as those here; a newer schema would name them`, Args: []any{report.Unknown}})
	}
	if report.Unopened != "" {
		warn(console.Warning{Format: `at %s: ".." cannot look inside this Any, since the schema lacks %s`, Args: []any{report.Unopened, report.URL}})
	}
	if report.Key != "" {
		_, entry := strs.CutLastStep(report.Key)
		warn(console.Warning{Format: `at %s: ".." matches fields, and this is the key of a map; ..%s matches it`, Args: []any{report.Key, entry}})
	}
}

func filterDefault(unset string) console.Warning {
	return console.Warning{
		Format: "a filter matches because %s is unset, and so reads as its default\n  To leave such places out, begin the filter with has(…) &&",
		Args:   []any{unset},
	}
}

func (f *Feed) warnDefaulted(it Item, sink *Sink) {
	if it.Selected && it.unset != "" {
		f.reader.Warner(it.Record, sink)(filterDefault(it.unset))
	}
}

// WarnIfEncoded warns if text, which is given for the bytes field of the name, seems to
// spell its bytes rather than be them.
func (r *Reader) WarnIfEncoded(text, field string) {
	if spelling := strs.LooksEncoded(text); spelling != "" {
		r.Console.WarnOncef("%s looks like %s, but bytes are taken as they stand\n"+
			"  With --hex %s they are read and printed as hex. If text is meant, add .as(string) to the path.", strs.Brief(text), spelling, field)
	}
}

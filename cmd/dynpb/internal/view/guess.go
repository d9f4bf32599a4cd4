package view

import (
	"bufio"
	"cmp"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/console"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
)

// Guess ranks the schema's types by how well the input fits them.
func Guess(r *feed.Reader, o Options, files []string) error {
	return r.Files(files, nil, func(f *feed.Feed) error {
		fits, err := f.Rank()
		if err != nil {
			return err
		}
		shown, out := len(fits), bufio.NewWriter(r.Console.Data())
		if !o.Full {
			shown = fits.Leading(10)
		}
		if o.JSON {
			for _, fit := range fits[:shown] {
				err = cmp.Or(err, writeJSON(out, struct {
					Rank     int     `json:"rank"`
					Type     string  `json:"type"`
					File     string  `json:"file"`
					Winner   bool    `json:"winner,omitempty"`
					Share    float64 `json:"share"`
					Evidence string  `json:"evidence"`
				}{fit.Rank, fit.Type.String(), fit.Type.Descriptor().ParentFile().Path(), fit.Winner, fit.Share, fit.Evidence}))
			}
		} else {
			fits.Print(out, shown, "", r.Console.Colour())
		}
		if err := cmp.Or(err, out.Flush()); err != nil || fits.HasWinner() {
			return err
		}
		r.Console.Notef("%s: %s%s", f.Name, fits.Verdict(), f.OtherReading(fits))
		return console.ErrNo
	})
}

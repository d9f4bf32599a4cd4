package get

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
)

// byNumber writes a message that no schema describes, with field numbers for names. A number
// that occurs more than once is an array, as it takes brackets in a path.
func (p *printer) byNumber(w io.Writer, v dynamic.Value) error {
	message := feed.MessageOf(v)
	counts := map[protowire.Number]int{}
	for rest := message.UnknownFields(); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest)
		if size < 0 {
			return protowire.ParseError(size)
		}
		counts[number]++
		rest = rest[size:]
	}
	fmt.Fprint(w, "{")
	for i, number := range slices.Sorted(maps.Keys(counts)) {
		opening, closing := "", ""
		if counts[number] > 1 {
			opening, closing = "[", "]"
		}
		fmt.Fprintf(w, `%s"%d":`, ","[:min(i, 1)], number)
		for match, err := range message.Select(fmt.Sprintf("%d[*]", number)) {
			if err == nil {
				fmt.Fprint(w, opening)
				err = p.json(w, match.Value)
			}
			if err != nil {
				return err
			}
			opening = ","
		}
		fmt.Fprint(w, closing)
	}
	_, err := fmt.Fprint(w, "}")
	return err
}

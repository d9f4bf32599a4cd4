package console

// Style is the terminal's code for a colour. The colours are the basic ones,
// which a terminal's theme adapts to its background.
type Style string

// The styles. Reset ends any of them.
const (
	Plain   Style = ""
	Reset   Style = "\x1b[0m"
	Bold    Style = "\x1b[1m"
	Faint   Style = "\x1b[2m"
	Red     Style = "\x1b[31m"
	Green   Style = "\x1b[32m"
	Yellow  Style = "\x1b[33m"
	Blue    Style = "\x1b[34m"
	Magenta Style = "\x1b[35m"
	Cyan    Style = "\x1b[36m"
)

// Colour says whether output is coloured.
type Colour bool

// Paint returns text in the style, or as it is if colour is off.
func (c Colour) Paint(style Style, text string) string {
	if !c || style == Plain || text == "" {
		return text
	}
	return string(style) + text + string(Reset)
}

// styles colour the classes of inspect.Highlight.
var styles = map[string]Style{
	"name": Blue, "unknown": Yellow, "number": Cyan, "string": Green, "bytes": Yellow, "keyword": Magenta,
	"remark": Faint, "omitted": Faint, "masked": Red, "changed": Yellow, "added": Green, "removed": Red,
}

// Highlight is Paint for a class of inspect.Highlight.
func (c Colour) Highlight(class, text string) string { return c.Paint(styles[class], text) }

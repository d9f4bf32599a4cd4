package yaml

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	goyaml "go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// This file gives each scalar its JSON, by the type of its field. It takes the spellings that
// buf does. Text that does not fit stays a string, which the JSON reader then quotes in its error.

func isNull(n *goyaml.Node) bool { return n.Kind == goyaml.ScalarNode && n.ShortTag() == "!!null" }

func (c *converter) scalar(n *goyaml.Node, s slot) string {
	known := s.wellKnown()
	if known == wrapper && s.message.Fields().Len() == 1 {
		s.field, s.message = s.message.Fields().Get(0), nil
	}
	isBytes := s.field != nil && s.field.Kind() == protoreflect.BytesKind
	if n.ShortTag() == "!!binary" && s.field != nil && s.field.Kind() == protoreflect.StringKind {
		c.fail(n, errs.New(errs.ErrMalformed, "!!binary is for a bytes field, and this is a string"))
	}
	switch {
	case isNull(n) && s.whole:
		return "null"
	case known == "Duration":
		return quote(duration(n.Value))
	case known == "Timestamp" || known == "FieldMask":
		return quote(n.Value)
	case isNull(n) && s.message != nil && known != "Value":
		return "{}"
	case s.field == nil || s.message != nil:
		return c.untyped(n, s)
	case isBytes:
		return quote(strings.Join(strings.Fields(n.Value), ""))
	case s.field.Kind() == protoreflect.StringKind:
		return quote(n.Value)
	case isNull(n):
		return "null"
	}
	c.checkBase(n, octalAdvice)
	if text, ok := typed(n.Value, s.field.Kind()); ok {
		return text
	}
	return quote(n.Value)
}

const octalAdvice = "Leave out the leading zeros, or start an octal number with 0o."

// checkBase refuses a number whose value depends on the version of YAML.
func (c *converter) checkBase(n *goyaml.Node, advice string) {
	if strs.MayBeOctal(n.Value) {
		err := errs.New(errs.ErrMalformed, "a number with a leading zero is octal in YAML 1.1 and decimal in YAML 1.2")
		err.Advice = advice
		c.fail(n, err)
	}
}

// keyText returns the name that a map's key has in JSON.
func (c *converter) keyText(n *goyaml.Node, key protoreflect.FieldDescriptor) string {
	text := nameOf(n)
	if key.Kind() != protoreflect.StringKind {
		c.checkBase(n, octalAdvice)
		if plain, ok := typed(text, key.Kind()); ok {
			return plain
		}
	}
	return text
}

// untyped returns a value of a Struct, where the way that it is written has to say what it is.
func (c *converter) untyped(n *goyaml.Node, s slot) string {
	switch n.ShortTag() {
	case "!!null":
		return "null"
	case "!!bool":
		if text, ok := words[strings.ToLower(n.Value)]; ok {
			return text
		}
	case "!!int", "!!float":
		if s.takesJSON() { // in any other slot, the message does not read the number
			c.checkBase(n, "Write it in decimal with no leading zero, or put it in quotes if it is text.")
		}
		if text, ok := decimal(n.Value); ok {
			return text
		}
	}
	return quote(n.Value)
}

var (
	words = map[string]string{"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}

	specialFloats = map[string]string{
		"nan": `"NaN"`, "inf": `"Infinity"`, "infinity": `"Infinity"`, "-inf": `"-Infinity"`, "-infinity": `"-Infinity"`,
	}
)

// typed returns the JSON of a bool, a number or an enum's number.
func typed(text string, kind protoreflect.Kind) (json string, ok bool) {
	if kind == protoreflect.BoolKind {
		json, ok = words[strings.ToLower(text)]
		return json, ok
	}
	if json, ok = decimal(text); ok {
		return json, true
	}
	if kind == protoreflect.FloatKind || kind == protoreflect.DoubleKind {
		json, ok = specialFloats[strings.ToLower(strings.Replace(strings.TrimPrefix(text, "+"), ".", "", 1))]
		if ok {
			return json, true
		}
	}
	return otherInteger(text)
}

var decimalPattern = regexp.MustCompile(`^(?:\+|(-))?(\d+(?:_\d+)*)?(?:\.(\d*))?([eE][-+]?\d+)?$`)

// decimal rewrites a number such as +.5, 007 or 1_000 as JSON has it, and keeps every digit.
func decimal(text string) (json string, ok bool) {
	if text != "" && text[0] != '0' && strings.Trim(text, "0123456789") == "" {
		return text, true
	}
	parts := decimalPattern.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return "", false
	}
	sign, whole, fraction, exponent := parts[1], strings.TrimLeft(strings.ReplaceAll(parts[2], "_", ""), "0"), parts[3], parts[4]
	if whole == "" {
		whole = "0"
	}
	if fraction != "" {
		fraction = "." + fraction
	}
	return sign + whole + fraction + exponent, true
}

var (
	basePattern = regexp.MustCompile(`^[-+]?0[xXoObB]\w{1,80}$`)
	unitPattern = regexp.MustCompile(`^(-?\d{1,20}(?:\.\d{1,20})?)(k|[MGTPE]|[KMGTPE]i)$`)
)

// otherInteger reads one in another base, such as 0x1F, or with a unit of Kubernetes, such as 64Ki.
func otherInteger(text string) (json string, ok bool) {
	if basePattern.MatchString(text) {
		n, ok := new(big.Int).SetString(text, 0)
		return n.String(), ok
	}
	parts := unitPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", false
	}
	step := big.NewRat(1000, 1)
	if strings.HasSuffix(parts[2], "i") {
		step = big.NewRat(1024, 1)
	}
	n, _ := new(big.Rat).SetString(parts[1]) // the pattern has checked it
	for range 1 + strings.Index("KMGTPE", strings.ToUpper(parts[2][:1])) {
		n.Mul(n, step)
	}
	return n.RatString(), n.IsInt()
}

// duration turns one such as 250ms or 1m30s into seconds. The JSON reader judges those
// that are in seconds already, since time.Duration would drop a digit too many.
func duration(text string) string {
	d, err := time.ParseDuration(text)
	if _, inSeconds := decimal(strings.TrimSuffix(text, "s")); err != nil || inSeconds && text != "0" {
		return text
	}
	return seconds(int64(d/time.Second), int64(d%time.Second))
}

func seconds(whole, nanos int64) string {
	if whole < 0 || nanos < 0 {
		return fmt.Sprintf("-%d.%09ds", uint64(-whole), -nanos)
	}
	return fmt.Sprintf("%d.%09ds", whole, nanos)
}

package show

import (
	"cmp"
	"strings"

	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// MaskedPath writes steps as a path, with [*] for the keys in and below a field
// that is secret. from is the depth at which they start, which may lie in such a field already.
// secret reports whether they end in one.
func MaskedPath(from wire.Depth, steps []tree.Step) (path string, secret bool) {
	texts, secret := make([]string, len(steps)), from.Secret
	for i, step := range steps {
		secret = secret || step.Field.IsSecret()
		texts[i] = MaskedStep(step, secret)
	}
	return cmp.Or(strings.Join(texts, "."), "."), secret
}

// MaskedStep writes a step, without its key if that is secret.
func MaskedStep(step tree.Step, secret bool) string {
	if secret && step.Select == tree.Entry {
		return starredStep(step)
	}
	return step.String()
}

// StarredPath writes steps as a path, with [*] for every index and key.
func StarredPath(steps []tree.Step) string {
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i] = starredStep(step)
	}
	return cmp.Or(strings.Join(texts, "."), ".")
}

func starredStep(step tree.Step) string {
	if step.Select != tree.Entry && step.Select != tree.Element {
		return step.String()
	}
	text := step.Field.Name + "[*]" + step.Field.Reading
	if step.As != nil {
		text += "." + step.As.Self.Name
	}
	return text
}

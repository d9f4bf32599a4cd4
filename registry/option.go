package registry

import "github.com/dynpb/dynpb/dynamic"

// An Option is a setting of a [Registry], which holds through every reload.
type Option struct{ secrets string }

// Secrets makes the fields whose options meet a condition secret, as
// [dynamic.Resolver.WithSecrets] does: Secrets("acme.pii"). A schema that lacks the option
// does not load. An empty condition adds no secrets.
func Secrets(condition string) Option { return Option{secrets: condition} }

// withOptions applies the registry's options to the resolver of a new version.
func (r *Registry) withOptions(resolver *dynamic.Resolver) (_ *dynamic.Resolver, err error) {
	for _, option := range r.options {
		if option.secrets != "" && err == nil {
			resolver, err = resolver.WithSecrets(option.secrets)
		}
	}
	return resolver, err
}

package registry

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
)

// Method returns the request and response types of a method, both from one
// version of the schema. The name is in full, as gRPC writes it:
// "/pkg.Service/Method". The first slash may be left out.
//
// An error matches [dynamic.ErrName] and suggests near names, or matches
// [dynamic.ErrAmbiguous] if rival files define the service.
func (r *Registry) Method(name string) (request, response *dynamic.Type, err error) {
	v := r.version()
	if v.set == nil {
		return nil, nil, errUnmade
	}
	method, err := v.method(name)
	if err != nil {
		return nil, nil, &dynamic.Error{Op: "Method", Offset: -1, Err: err}
	}
	if request, err = v.resolver.TypeOf(method.Input()); err != nil {
		return nil, nil, err
	}
	if response, err = v.resolver.TypeOf(method.Output()); err != nil {
		return nil, nil, err
	}
	return request, response, nil
}

func (v *version) method(name string) (protoreflect.MethodDescriptor, error) {
	name = strings.TrimPrefix(name, "/")
	switch rivals := v.methods[name]; len(rivals) {
	case 0:
		var names []string
		for known := range v.methods {
			names = append(names, "/"+known)
		}
		slices.Sort(names)
		return nil, errs.New(errs.ErrName, "the schema has no method %s%s", strs.Brief("/"+name), strs.DidYouMean("/"+name, names))
	case 1:
		return rivals[0], nil
	default:
		var files []string
		for _, method := range rivals {
			files = append(files, method.ParentFile().Path())
		}
		return nil, errs.New(errs.ErrAmbiguous, "/%s is defined in several files: %s. Load only one of them", name, strings.Join(files, ", "))
	}
}

// indexMethods lists the methods of the files by "pkg.Service/Method".
func indexMethods(files []protoreflect.FileDescriptor) map[string][]protoreflect.MethodDescriptor {
	methods := map[string][]protoreflect.MethodDescriptor{}
	for _, file := range files {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				method := service.Methods().Get(j)
				name := string(service.FullName()) + "/" + string(method.Name())
				methods[name] = append(methods[name], method)
			}
		}
	}
	return methods
}

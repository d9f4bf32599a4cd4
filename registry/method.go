package registry

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/schema"
)

// Method returns the request and response types of a method, both from one
// version of the schema. The name is in full, as gRPC writes it:
// "/pkg.Service/Method". The first slash may be left out, and
// "pkg.Service.Method" is accepted too.
//
// An error matches [dynamic.ErrName] and suggests near names, or matches
// [dynamic.ErrAmbiguous] if several files define the service.
//
// [Registry.FindDescriptorByName] gives the method's descriptor, which says whether it streams.
func (r *Registry) Method(name string) (request, response *dynamic.Type, err error) {
	v := r.version()
	if v.set == nil {
		return nil, nil, errUnmade
	}
	method, err := v.method(name)
	if err != nil {
		return nil, nil, &dynamic.Error{Op: "Method", Offset: -1, Err: err}
	}
	request, err = v.resolver.TypeOf(method.Input())
	if err != nil {
		return nil, nil, err
	}
	response, err = v.resolver.TypeOf(method.Output())
	if err != nil {
		return nil, nil, err
	}
	return request, response, nil
}

func (v *version) method(name string) (protoreflect.MethodDescriptor, error) {
	name = strings.TrimPrefix(name, "/")
	if known, ok := v.methods.Load(name); ok {
		return known.(protoreflect.MethodDescriptor), nil
	}
	cut := strings.LastIndexAny(name, "/.")
	serviceName, methodName := name[:max(cut, 0)], name[cut+1:]
	service, err := v.service(serviceName)
	if err != nil && !strings.Contains(name, "/") {
		return nil, fmt.Errorf("%w (a method's name is /pkg.Service/Method)", err)
	}
	if err != nil {
		return nil, err
	}
	method := service.Methods().ByName(protoreflect.Name(methodName))
	if method == nil {
		var names []string
		for i := range service.Methods().Len() {
			names = append(names, string(service.Methods().Get(i).Name()))
		}
		return nil, errs.New(errs.ErrName, "%s has no method %s%s", serviceName, strs.Brief(methodName), strs.DidYouMean(methodName, names))
	}
	v.methods.Store(strings.Clone(name), method)
	return method, nil
}

func (v *version) service(name string) (protoreflect.ServiceDescriptor, error) {
	files, reason := v.set.Find("." + name)
	found, paths := declaredIn(files, protoreflect.FullName(name))
	switch service, ok := found.(protoreflect.ServiceDescriptor); {
	case len(paths) > 1:
		return nil, rivals(found, paths)
	case ok:
		return service, nil
	case reason != nil:
		return nil, errs.New(errs.ErrName, "the schema has no service %s: %v", strs.Brief(name), reason)
	}
	return nil, errs.New(errs.ErrName, "the schema has no service %s%s", strs.Brief(name), strs.DidYouMean(name, symbolNames(v.set, schema.ServiceSymbol)))
}

package grpcsource

import (
	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"

	"github.com/dynpb/dynpb/registry"
	"github.com/dynpb/dynpb/schema"
)

// ServerOptions returns the options of a reflection server that describes every service of a
// registry's current version. Give them to [reflection.NewServerV1].
func ServerOptions(reg *registry.Registry) reflection.ServerOptions {
	return reflection.ServerOptions{Services: services{reg}, DescriptorResolver: reg, ExtensionResolver: reg}
}

type services struct{ reg *registry.Registry }

// GetServiceInfo has only the names, which are all that a reflection server reads.
func (s services) GetServiceInfo() map[string]grpc.ServiceInfo {
	names := map[string]grpc.ServiceInfo{}
	for symbol := range s.reg.Schema().Symbols() {
		if symbol.Kind == schema.ServiceSymbol && !symbol.Supplied {
			names[string(symbol.Name)] = grpc.ServiceInfo{}
		}
	}
	return names
}

// Package rpc tests dynpb in the libraries that a Go service uses: grpc-go,
// connect-go, cel-go and protovalidate. It is a module of its own, with an interceptor and two example
// programs, so that dynpb's importers need none of those.
package rpc

package rpc

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dynpb/dynpb/dynamic"
)

// Guard is an interceptor for any service. It gives each request that has a tenant field the tenant of
// its caller, logs the request with its secrets masked, and takes the secrets out of the response.
func Guard(log *slog.Logger, tenantOf func(context.Context) string) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, in any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		request := dynamic.Edit(in.(proto.Message))
		if request.Type().Descriptor().Fields().ByName("tenant") != nil {
			request.SetField("tenant", tenantOf(ctx))
		}
		if err := request.Err(); err != nil {
			return nil, status.Error(codes.Internal, err.Error())
		}
		log.InfoContext(ctx, info.FullMethod, "request", request)

		out, err := handle(ctx, in)
		if m, ok := out.(proto.Message); err != nil || !ok || !m.ProtoReflect().IsValid() {
			return out, err
		}
		// This changes the handler's own message, so a handler must not return one that it keeps.
		response := dynamic.Edit(out.(proto.Message))
		if response.Type().CanHoldSecret() {
			response.DiscardUnknownFields().ClearField("..option(debug_redact)")
		}
		if err := response.Err(); err != nil {
			return nil, status.Error(codes.Internal, err.Error())
		}
		return out, nil
	}
}

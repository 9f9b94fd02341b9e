package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/function"
)

// GetMetadata adds the functions, of which the framework knows nothing.
func (w wrapper) GetMetadata(ctx context.Context, req *tfprotov6.GetMetadataRequest) (*tfprotov6.GetMetadataResponse, error) {
	resp, err := w.Server.GetMetadata(ctx, req)
	if resp != nil {
		for name := range function.Definitions() {
			resp.Functions = append(resp.Functions, tfprotov6.FunctionMetadata{Name: name})
		}
	}
	return resp, err
}

func (w wrapper) GetFunctions(context.Context, *tfprotov6.GetFunctionsRequest) (*tfprotov6.GetFunctionsResponse, error) {
	return &tfprotov6.GetFunctionsResponse{Functions: function.Definitions()}, nil
}

func (w wrapper) CallFunction(ctx context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	return function.Call(ctx, req), nil
}

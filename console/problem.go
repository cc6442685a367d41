package console

import (
	"net/http"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/process/display"
)

// problem is an error as a person is told it.
type problem struct {
	Code        int
	Title, Text string
	// Fields holds what is wrong with each field, by its path in the request.
	Fields map[string]string
}

func explain(err error) problem {
	s := status.Convert(err)
	said := sentence(display.Plain(s.Message()))
	switch s.Code() {
	case codes.InvalidArgument:
		return problem{Code: http.StatusUnprocessableEntity, Title: "That was not accepted", Text: said, Fields: violations(s)}
	case codes.NotFound:
		return problem{Code: http.StatusNotFound, Title: "Not found", Text: "There is nothing here, or it is not yours to see."}
	case codes.PermissionDenied:
		return problem{Code: http.StatusForbidden, Title: "You may not do this", Text: said}
	case codes.FailedPrecondition, codes.AlreadyExists:
		return problem{Code: http.StatusConflict, Title: "That was refused", Text: said}
	case codes.ResourceExhausted:
		return problem{Code: http.StatusTooManyRequests, Title: "Too many requests", Text: said}
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled:
		return problem{
			Code: http.StatusServiceUnavailable, Title: "Sluice is not answering",
			Text: "Try again in a moment. Anything you sent may still take effect, and is safe to send again.",
		}
	default:
		return problem{Code: http.StatusInternalServerError, Title: "Something went wrong", Text: "The fault is ours, and it has been logged."}
	}
}

func violations(s *status.Status) map[string]string {
	fields := map[string]string{}
	for _, detail := range s.Details() {
		bad, _ := detail.(*errdetails.BadRequest)
		for _, violation := range bad.GetFieldViolations() {
			fields[violation.GetField()] = display.Plain(violation.GetDescription())
		}
	}
	return fields
}

// belongsOnForm reports whether an error is shown above what was typed, and not on a page of its own.
func belongsOnForm(err error) bool {
	return status.Code(err) != codes.Unauthenticated && explain(err).Code != http.StatusInternalServerError
}

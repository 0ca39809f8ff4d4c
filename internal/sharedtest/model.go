package sharedtest

import "testing"

const fetchModel = "this test needs a real embedding model: run .ci/model"

// Model returns a data folder that holds the default embedding model and nothing
// else. Open it or install from it, but do not write to it. If it is absent,
// Model calls [Missing].
func Model(t testing.TB) string {
	t.Helper()
	return installed(t, "model", fetchModel)
}

// ONNXModel returns the folder of that model's ONNX export, or calls [Missing].
func ONNXModel(t testing.TB) string {
	t.Helper()
	return installed(t, "model-onnx", fetchModel)
}

# Written by scripts/generate_stubs.py. Change the code and run that again.
# The library that these come from has no types.

from typing import Any

ActionList: Any
BatchSize: Any
CPUBottleneck: Any
Email: Any
GPUMemoryIncrease: Any
IOBottleneck: Any
LoadBalancing: Any
LowGPUUtilization: Any
MaxInitializationTime: Any
OverallSystemUsage: Any
ProfilerReport: Any
SMS: Any
StepOutlier: Any
StopTraining: Any
actions: Any
all_zero: Any
check_input_images: Any
class_imbalance: Any
confusion: Any
create_xgboost_report: Any
dead_relu: Any
debugger_rules: Any
exploding_tensor: Any
feature_importance_overweight: Any
get_collection: Any
is_valid_action_object: Any
loss_not_decreasing: Any
nlp_sequence_ratio: Any
overfit: Any
overtraining: Any
poor_weight_initialization: Any
profiler_rules: Any
saturated_activation: Any
similar_across_runs: Any
stalled_training_rule: Any
tensor_variance: Any
tree_depth: Any
unchanged_tensor: Any
vanishing_gradient: Any
weight_update_ratio: Any

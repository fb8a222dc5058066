estimator: xgboost
framework_version: 3.0-5
source_dir: src
entry_point: train.py

# To train on SageMaker, name a type such as ml.m5.large, a role, and s3:// inputs.
instance_type: local
instance_count: 1
# role: arn:aws:iam::123456789012:role/SageMakerRole
max_run: 1800

hyperparameters:
  rounds: 20
  max-depth: 8
# For guards, curves and local jobs. SageMaker has its own for this image, so they are not sent.
metric_definitions:
  - {Name: "validation:loss", Regex: 'validation-mlogloss:([-+0-9.eE]+)'}
  - {Name: "validation:error", Regex: 'validation-merror:([-+0-9.eE]+)'}

inputs:
  # Each host gets some of the files, so there must be at least as many files as hosts.
  train: {s3_data: ../data/train/, distribution: ShardedByS3Key}
  validation: ../data/validation/

estimator: $estimator
framework_version: "$version"
source_dir: src
entry_point: train.py

# To train on SageMaker, name a type such as ml.m5.large, and a role.
instance_type: local
# role: arn:aws:iam::123456789012:role/SageMakerRole
max_run: 3600

hyperparameters:
  epochs: 5
  lr: 1e-1
$metrics
# inputs:
#   train: s3://my-bucket/train

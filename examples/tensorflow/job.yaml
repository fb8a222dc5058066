estimator: tensorflow
framework_version: 2.19
source_dir: src
entry_point: train.py

# To train on SageMaker, name a type such as ml.g5.xlarge, a role, and s3:// inputs.
instance_type: local
instance_count: 1
# role: arn:aws:iam::123456789012:role/SageMakerRole
max_run: 1800
distribution:
  multi_worker_mirrored_strategy: {enabled: true}
model_dir: false  # or the script is given a --model_dir that it has no use for

hyperparameters:
  epochs: 10
  learning-rate: 0.01
metric_definitions:
  - {Name: "validation:loss", Regex: 'val_loss=([-+0-9.eE]+)'}
  - {Name: "validation:accuracy", Regex: 'val_accuracy=([-+0-9.eE]+)'}

inputs:
  train: ../data/train/
  validation: ../data/validation/

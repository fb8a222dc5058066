# Known causes of failure, the most telling first.
#
#   all:      regexes that must each match a line of one host's last lines, or the job's status.
#             An inner list must match one line together. Bound every repeat: lines can be long
#   fatal:    the line must be the error that the host ended with: a script can survive this one
#   flood:    so many lines must match, one of them among the last, and then the job must be silent
#
# Each needs samples in tests/unit/watch/samples.yaml.

- id: smdebug-state-store
  all: ['JSONDecodeError', 'smdebug/core/state_store\.py']
  cause: The debugger hook read its metadata.json in the checkpoint folder while another process wrote it.
  fix: Pass debugger_hook_config=False, and delete metadata.json from the checkpoints.

- id: smdebug-import
  all: ["module 'smdebug' has no attribute 'core'"]
  cause: The debugger hook failed while it was being imported into the script.
  fix: Pass debugger_hook_config=False.

- id: smdebug-graph
  all: [['AssertionError', ' is not in graph'], 'smdebug/tensorflow/session\.py']
  cause: The debugger hook asked TensorFlow for a tensor that the graph does not have.
  fix: Pass debugger_hook_config=False.

- id: shared-memory
  all: ['(?i)DataLoader worker.{0,60}bus error|bus error.{0,100}shared memory|insufficient shared memory|unable to (write to file|allocate shared memory).{0,40}torch_']
  cause: The DataLoader's workers ran out of shared memory.
  fix: Lower num_workers, prefetch_factor or the batch size, or use an instance with more memory.

- id: gpu-memory
  all: ['CUDA out of memory|CUDA error: out of memory|cuda\.OutOfMemoryError|CUBLAS_STATUS_ALLOC_FAILED|cudaErrorMemoryAllocation|out_of_memory: CUDA|OOM when allocating tensor|ResourceExhaustedError']
  fatal: true
  cause: The GPU ran out of memory.
  fix: Lower the batch size, use mixed precision or gradient checkpointing, or take a larger GPU.

- id: disk-full
  all: ['No space left on device|Disk quota exceeded|(?i:insufficient disk space)']
  cause: The disk is full.
  fix: Raise volume_size, keep fewer checkpoints, or read the data in FastFile mode. Write large files under /opt/ml or /tmp.

- id: requirements
  all: ['InstallRequirementsError|InstallModuleError|ERROR: No matching distribution found|ResolutionImpossible']
  fatal: true
  cause: pip could not install requirements.txt.
  fix: Correct the package that pip names, for the image's Python. In a VPC, pip needs a route to an index.

- id: arguments
  all: ['error: (unrecognized arguments|the following arguments are required|argument -\S{1,80}: )|arguments are not used by the HfArgumentParser']
  cause: The script's argument parser refused the hyperparameters.
  fix: Each reaches the script as --name value. Declare it under that name, or use parse_known_args().

- id: missing-module
  all: ['(ModuleNotFoundError|ImportError): No module named']
  fatal: true
  cause: The script imports a module that the job does not have.
  fix: List the package in requirements.txt in source_dir; a shell entry point must install that itself. Your own modules go in source_dir or dependencies.

- id: s3-access
  all: [['AccessDenied|Access Denied|ACCESS_DENIED|Forbidden|not authorized to perform', '(?i)\bs3\b|Data download failed|(Get|Put|Head|List)Object|MultipartUpload']]
  fatal: true
  cause: The job's role may not read or write something in S3.
  fix: Allow the role s3:GetObject, s3:PutObject and s3:ListBucket there, and the use of the bucket's KMS key.

- id: host-memory
  all: ["(?i:instance type with more memory|oom-kill|out of memory: kill)|\\b(_Array)?MemoryError|Cannot allocate memory|can't allocate memory|std::bad_alloc|killed by (signal: Killed|SIGKILL)|exited on signal 9|Signal 9 \\(SIGKILL\\)|(?i:exit ?code) {0,2}:? '?(-9|137)\\b|^Killed$|\\d Killed  "]
  cause: The instance seems to have run out of memory, and the script was killed.
  fix: Load less at once, use fewer data workers, or take an instance with more memory.

- id: nccl-timeout
  all: ['Watchdog caught collective operation timeout|(?i:NCCL.{0,80}(timed out|operation timeout|communicator was aborted))|ncclRemoteError']
  cause: A process waited too long for the others, most often because one of them died or took another path.
  fix: Look for an earlier error on another host. Every rank must run the same number of steps. In a VPC, the security group must allow all traffic to itself.

- id: smdebug-hang
  all: [['\bhook\.py\b', '(?i)\bwarn']]
  flood: 20
  cause: The job fell silent after a flood of warnings from the debugger hook, which is known to hang it.
  fix: Pass debugger_hook_config=False.

- id: no-capacity
  all: ['CapacityError:|(?i:insufficient capacity error|unable to provision requested ML compute capacity)']
  cause: AWS had no instances of this type to give.
  fix: Try again later, list other types in instance_preferences, or add subnets in other zones.

- id: quota
  all: ['ResourceLimitExceeded|account-level service limit']
  cause: The account's quota for this instance type is used up.
  fix: Stop other jobs, use another type, or ask for more in Service Quotas.

- id: max-run
  all: ['(^Status |\(|\d |: )MaxRuntimeExceeded']
  cause: The job ran for as long as max_run allows.
  fix: Raise max_run, or set checkpoint_s3_uri and continue in a second job.

- id: max-wait
  all: ['(^Status |\(|\d |: )MaxWaitTimeExceeded']
  cause: Waiting for spot instances and training took as long as max_wait allows.
  fix: Raise max_wait, or train on demand.

- id: spot-interruption
  all: ['^Status Interrupted|[\d:] Interrupted - |(?i:spot instances? (was|were) (interrupted|terminated))']
  fatal: true
  cause: The spot instances were taken back during the job.
  fix: Have the script resume from /opt/ml/checkpoints. Rehearse that with LocalSession(interrupt_after=...).

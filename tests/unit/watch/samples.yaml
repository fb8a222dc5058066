# For each signature, jobs that it must explain, and `healthy` lines that come close to them.
# These are written after the messages of the tools concerned; none is a real job's log.
# The tests put the toolkit's start-up output before each log.

smdebug-state-store:
  fires:
    - log: |
        [1,10]:Traceback (most recent call last):[1,10]:  File "train.py", line 88, in <module>[1,10]:    model(batch)[1,10]:  File "/opt/conda/lib/python3.6/site-packages/smdebug/core/hook.py", line 226, in __init__[1,10]:    self.state_store = StateStore()[1,10]:  File "/opt/conda/lib/python3.6/site-packages/smdebug/core/state_store.py", line 61, in _read_states_file[1,10]:    parameters = json.load(json_data)[1,10]:json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)
        --------------------------------------------------------------------------
        MPI_ABORT was invoked on rank 10 in communicator MPI COMMUNICATOR 5 DUP FROM 0
        with errorcode 1.
        2026-01-31 09:31:02,118 sagemaker-training-toolkit ERROR    ExecuteUserScriptError:
        Command "mpirun --host algo-1:8,algo-2:8 -np 16 python -m mpi4py train.py"
      error: "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"
    - log: |
        [1,mpirank:3,algo-1]<stderr>:Traceback (most recent call last):
        [1,mpirank:2,algo-1]<stdout>:Loading shard 2
        [1,mpirank:3,algo-1]<stderr>:  File "/usr/local/lib/python3.9/site-packages/smdebug/core/state_store.py", line 61, in _read_states_file
        [1,mpirank:1,algo-1]<stdout>:Done
        [1,mpirank:3,algo-1]<stderr>:    parameters = json.load(json_data)
        [1,mpirank:3,algo-1]<stderr>:json.decoder.JSONDecodeError: Extra data: line 1 column 212 (char 211)
      error: "json.decoder.JSONDecodeError: Extra data: line 1 column 212 (char 211)"
    - log: |
        Traceback (most recent call last): File "train.py", line 88, in <module> main() File "/opt/conda/lib/python3.6/site-packages/smdebug/core/state_store.py", line 61, in _read_states_file parameters = json.load(json_data) json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)
      error: "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)"
  healthy: |
    [2026-01-31 09:30:00.250 algo-1:45 INFO state_store.py:77] The checkpoint config file /opt/ml/input/config/checkpointconfig.json does not exist.
    Skipping row 17: JSONDecodeError

smdebug-import:
  fires:
    - log: |
        Traceback (most recent call last):
          File "train.py", line 4, in <module>
            import tensorflow as tf
          File "/usr/local/lib/python3.7/site-packages/smdebug/core/utils.py", line 21, in <module>
            import smdebug.core.singleton_utils as sutils
        AttributeError: module 'smdebug' has no attribute 'core'
      error: "AttributeError: module 'smdebug' has no attribute 'core'"
  healthy: |
    Requirement already satisfied: smdebug==1.0.9 in /opt/conda/lib/python3.8/site-packages

smdebug-graph:
  fires:
    - log: |
        Traceback (most recent call last):
          File "train.py", line 51, in <module>
            estimator.train(input_fn)
          File "/usr/local/lib/python3.6/dist-packages/smdebug/tensorflow/session.py", line 240, in _is_tensor_dependent_on_unfilled_placeholder
            subgraph = extract_sub_graph(graph_def, [tensor.op.name])
          File "/usr/local/lib/python3.6/dist-packages/tensorflow_core/python/framework/graph_util_impl.py", line 152, in _assert_nodes_are_present
            assert d in name_to_node, "%s is not in graph" % d
        AssertionError: dense/kernel is not in graph
      error: "AssertionError: dense/kernel is not in graph"
  healthy: |
    [2026-01-31 09:30:00.250 algo-1:45 INFO session.py:85] Tensor dense/kernel is not in graph yet

shared-memory:
  fires:
    - log: |
        ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).
        Traceback (most recent call last):
          File "/opt/conda/lib/python3.10/site-packages/torch/utils/data/_utils/signal_handling.py", line 66, in handler
            _error_if_any_worker_fails()
        RuntimeError: DataLoader worker (pid 112) is killed by signal: Bus error. It is possible that dataloader's workers are out of shared memory.

        The above exception was the direct cause of the following exception:

        Traceback (most recent call last):
          File "/opt/ml/code/train.py", line 70, in <module>
            for batch in loader:
        RuntimeError: DataLoader worker (pid(s) 112) exited unexpectedly
      error: "RuntimeError: DataLoader worker (pid(s) 112) exited unexpectedly"
    - log: |
        Traceback (most recent call last):
          File "/opt/conda/lib/python3.10/site-packages/torch/multiprocessing/reductions.py", line 366, in reduce_storage
            fd, size = storage._share_fd_cpu_()
        RuntimeError: unable to write to file </torch_112_3350_9>: No space left on device (28)
      error: "RuntimeError: unable to write to file </torch_112_3350_9>: No space left on device (28)"
  healthy: |
    algo-1:45:45 [0] NCCL INFO Channel 00 : 0[0] -> 1[1] via SHM/direct/direct, using shared memory
    UserWarning: This DataLoader will create 8 worker processes in total.

gpu-memory:
  fires:
    - log: |
        [rank1]: Traceback (most recent call last):
        [rank1]:   File "/opt/ml/code/train.py", line 74, in <module>
        [rank1]:     loss.backward()
        [rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has a total capacity of 21.98 GiB
        W0131 09:31:02.118000 45 torch/distributed/elastic/multiprocessing/api.py:897] Sending process 61 closing signal SIGTERM
        E0131 09:31:03.001000 45 torch/distributed/elastic/multiprocessing/api.py:869] failed (exitcode: 1) local_rank: 1 (pid: 62)
        Traceback (most recent call last):
          File "/opt/conda/bin/torchrun", line 8, in <module>
            sys.exit(main())
        torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
        ============================================================
        train.py FAILED
      error: "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has a total capacity of 21.98 GiB"
    - log: |
        Traceback (most recent call last):
          File "/opt/ml/code/train.py", line 40, in <module>
            model.fit(data)
        tensorflow.python.framework.errors_impl.ResourceExhaustedError: Graph execution error:

        OOM when allocating tensor with shape[512,64,224,224] and type float
      error: "tensorflow.python.framework.errors_impl.ResourceExhaustedError: Graph execution error:"
  healthy: |
    WARNING:batch_finder:CUDA out of memory at batch size 512, trying 256
    2026-01-31 09:30:00.250: W tensorflow/core/common_runtime/bfc_allocator.cc:296] Allocator (GPU_0_bfc) ran out of memory. This is not a failure.

disk-full:
  fires:
    - log: |
        Traceback (most recent call last):
          File "/opt/ml/code/train.py", line 91, in <module>
            shutil.copy(best, "/opt/ml/model")
        OSError: [Errno 28] No space left on device
      error: "OSError: [Errno 28] No space left on device"
    - reason: "ClientError: Data download failed:Insufficient disk space"
  healthy: |
    /dev/nvme1n1  229G  12G  206G  6% /opt/ml, with space left on the device
    UserWarning: Not enough free disk space to download the file, or No space left on device

requirements:
  fires:
    - log: |
        2026-01-31 09:30:01,100 sagemaker-training-toolkit INFO     Installing dependencies from requirements.txt:
        /opt/conda/bin/python -m pip install -r requirements.txt
        ERROR: Could not find a version that satisfies the requirement torchh==2.1 (from versions: none)
        ERROR: No matching distribution found for torchh==2.1
        2026-01-31 09:30:03,400 sagemaker-training-toolkit ERROR    Reporting training FAILURE
        2026-01-31 09:30:03,400 sagemaker-training-toolkit ERROR    InstallRequirementsError:
        ExitCode 1
        ErrorMessage ""
    - log: |
        Building wheels for collected packages: flash-attn
              Traceback (most recent call last):
                File "<string>", line 2, in <module>
              ModuleNotFoundError: No module named 'torch'
              [end of output]
        error: metadata-generation-failed
        2026-01-31 09:30:03,400 sagemaker-training-toolkit ERROR    InstallRequirementsError:
        ExitCode 1
  healthy: |
    ERROR: pip's dependency resolver does not currently take into account all the packages that are installed.
    Successfully installed timm-1.0.9

arguments:
  fires:
    - log: |
        usage: train.py [-h] [--epochs EPOCHS]
        train.py: error: unrecognized arguments: --model_dir s3://bucket/job/model
        2026-01-31 09:30:03,400 sagemaker-training-toolkit ERROR    ExecuteUserScriptError:
        ExitCode 2
    - log: |
        train.py: error: argument --epochs: invalid int value: '3.0'
  healthy: |
    Ignoring unrecognized arguments: ['--model_dir', 's3://bucket/job/model']

missing-module:
  fires:
    - log: |
        Traceback (most recent call last):
          File "/opt/ml/code/train.py", line 3, in <module>
        import timm
        ModuleNotFoundError: No module named 'timm'
      error: "ModuleNotFoundError: No module named 'timm'"
    - reason: |-
        AlgorithmError: ExecuteUserScriptError:
        ExitCode 1
        ErrorMessage "ModuleNotFoundError: No module named 'timm'"
        Command "/opt/conda/bin/python train.py", exit code: 1
  healthy: |
    WARNING:root:apex is not available (ModuleNotFoundError: No module named 'apex')
    No module named 'flash_attn', falling back to eager attention

s3-access:
  fires:
    - log: |
        Traceback (most recent call last):
          File "/opt/conda/lib/python3.10/site-packages/botocore/client.py", line 1023, in _make_api_call
            raise error_class(parsed_response, operation_name)
        botocore.exceptions.ClientError: An error occurred (403) when calling the HeadObject operation: Forbidden
      error: "botocore.exceptions.ClientError: An error occurred (403) when calling the HeadObject operation: Forbidden"
    - reason: "ClientError: Data download failed:Failed to download data. AccessDenied (403): Access Denied"
  healthy: |
    WARNING:cache:An error occurred (AccessDenied) when calling the GetObject operation; going on without the cache
    Reading s3://bucket/data

host-memory:
  fires:
    - reason: "ClientError: Please use an instance type with more memory, or reduce the size of training data processed on an instance."
    - log: |
        Loading the data
        2026-01-31 09:30:03,400 sagemaker-training-toolkit ERROR    ExecuteUserScriptError:
        ExitCode 137
    - log: |
        Traceback (most recent call last):
          File "/opt/ml/code/train.py", line 20, in <module>
            x = frame.to_numpy()
        numpy._core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array with shape (100000, 100000)
      error: "numpy._core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB for an array with shape (100000, 100000)"
    - log: |
        mpirun noticed that process rank 3 with PID 0 on node algo-1 exited on signal 9 (Killed).
  healthy: |
    Peak memory 13.7 GB; 137 batches done
    Killed 2 idle workers

nccl-timeout:
  fires:
    - log: |
        [rank3]:[E131 09:40:00.100 ProcessGroupNCCL.cpp:563] [Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=12, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600021 milliseconds before timing out.
        terminate called after throwing an instance of 'c10::DistBackendError'
        Traceback (most recent call last):
          File "/opt/conda/bin/torchrun", line 8, in <module>
            sys.exit(main())
        torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
    - log: |
        [rank3]:[E131 09:40:00.100 ProcessGroupNCCL.cpp:563] [Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=12, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600021 milliseconds before timing out.
        W0131 09:40:02.118000 45 torch/distributed/elastic/multiprocessing/api.py:897] Sending process 61 closing signal SIGTERM
        W0131 09:40:32.118000 45 torch/distributed/elastic/multiprocessing/api.py:916] Unable to shutdown process 61 via 15, forcefully exiting via 9
        E0131 09:40:33.001000 45 torch/distributed/elastic/multiprocessing/api.py:869] failed (exitcode: -6) local_rank: 3 (pid: 64)
  healthy: |
    algo-1:45:45 [0] NCCL INFO NCCL_IB_TIMEOUT set by environment to 22.
    algo-1:45:45 [0] NCCL INFO comm 0x55d0 rank 0 nranks 8 - Init COMPLETE

smdebug-hang:
  fires:
    - log: |
        [1,0]<stdout>:[2026-01-31 09:30:00.250 algo-1:45 WARNING hook.py:808] var is not Tensor or list or tuple of Tensors, module_name:encoder NoneType
      times: 200
      status: InProgress
  healthy: |
    [2026-01-31 09:30:00.250 algo-1:45 INFO hook.py:255] Saving to /opt/ml/output/tensors
    [2026-01-31 09:30:00.250 algo-1:45 WARNING hook.py:808] var is not Tensor or list or tuple of Tensors, module_name:encoder NoneType

no-capacity:
  fires:
    - reason: "CapacityError: Unable to provision requested ML compute capacity. Please retry using a different ML instance type."
    - phases: [[Starting, "Insufficient capacity error from EC2 while launching instances, retrying!"]]
      status: InProgress
  healthy: |
    Replay buffer capacity: 100000
    Insufficient capacity in expert 3, dropping 12 tokens

quota:
  fires:
    - log: |
        Traceback (most recent call last):
          File "launch.py", line 30, in <module>
            estimator.fit()
        botocore.errorfactory.ResourceLimitExceeded: An error occurred (ResourceLimitExceeded) when calling the CreateTrainingJob operation: The account-level service limit 'ml.p4d.24xlarge for training job usage' is 0 Instances
  healthy: |
    Resource limits: nofile=65536; the quota of samples per class is 500

max-run:
  fires:
    - phases: [[Training, ""], [Stopping, ""], [MaxRuntimeExceeded, "Training job runtime exceeded MaxRuntimeInSeconds provided"]]
      status: Stopped
    - log: |
        2026-01-31 10:30:00 MaxRuntimeExceeded - Training job runtime exceeded MaxRuntimeInSeconds provided
  healthy: |
    Saving checkpoints in case of MaxRuntimeExceeded; MaxRuntimeInSeconds is 86400

max-wait:
  fires:
    - phases: [[Starting, ""], [MaxWaitTimeExceeded, "Training job wait time exceeded MaxWaitTimeInSeconds provided"]]
      status: Stopped
    - phases: [[Training, ""], [Interrupted, ""], [Starting, ""], [MaxWaitTimeExceeded, ""]]
      status: Stopped
  healthy: |
    MaxWaitTimeInSeconds is 7200

spot-interruption:
  fires:
    - phases: [[Training, ""], [Interrupted, "Training job interrupted"], [Starting, "Starting the training job"]]
      status: InProgress
    - log: |
        2026-01-31 10:30:00 Interrupted - Training job interrupted
  healthy: |
    Resuming an interrupted run from /opt/ml/checkpoints/epoch-3.pt

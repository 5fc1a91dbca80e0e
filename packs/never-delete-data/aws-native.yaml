rules:
  - resource:
      - "aws-native:cassandra:Keyspace"
      - "aws-native:cassandra:Table"
      - "aws-native:docdb:GlobalCluster"
      - "aws-native:docdbelastic:Cluster"
      - "aws-native:dsql:Cluster"
      - "aws-native:dynamodb:GlobalTable"
      - "aws-native:dynamodb:Table"
      - "aws-native:elasticache:ReplicationGroup"
      - "aws-native:elasticache:ServerlessCache"
      - "aws-native:lightsail:Database"
      - "aws-native:memorydb:Cluster"
      - "aws-native:neptune:DbCluster"
      - "aws-native:neptune:GlobalCluster"
      - "aws-native:neptunegraph:Graph"
      - "aws-native:opensearchserverless:Collection"
      - "aws-native:opensearchserverless:Index"
      - "aws-native:opensearchservice:Domain"
      - "aws-native:rds:DbCluster"
      - "aws-native:rds:GlobalCluster"
      - "aws-native:redshift:Cluster"
      - "aws-native:redshiftserverless:Namespace"
      - "aws-native:sdb:Domain"
      - "aws-native:timestream:Database"
      - "aws-native:timestream:InfluxDbInstance"
      - "aws-native:timestream:Table"
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  # The data of a cluster's instance is in the cluster.
  - resource: "aws-native:rds:DbInstance"
    if: old.dbClusterIdentifier == null
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource: "aws-native:elasticache:CacheCluster"
    if: old.engine != "memcached"
    then: deny
    because: It is a database, or part of one, and its data is deleted with it.

  - resource:
      - "aws-native:ec2:Volume"
      - "aws-native:efs:FileSystem"
      - "aws-native:fsx:Volume"
      - "aws-native:lightsail:Disk"
      - "aws-native:s3files:FileSystem"
      - "aws-native:workspaces:Workspace"
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - "aws-native:cloudfront:KeyValueStore"
      - "aws-native:customerprofiles:Domain"
      - "aws-native:kendra:Index"
      - "aws-native:lightsail:Bucket"
      - "aws-native:rekognition:Collection"
      - "aws-native:s3:Bucket"
      - "aws-native:s3express:DirectoryBucket"
      - "aws-native:s3outposts:Bucket"
      - "aws-native:s3tables:Namespace"
      - "aws-native:s3tables:Table"
      - "aws-native:s3tables:TableBucket"
      - "aws-native:s3vectors:Index"
      - "aws-native:s3vectors:VectorBucket"
      - "aws-native:sagemaker:FeatureGroup"
    then: deny
    because: What it stores is deleted with it.

  - resource:
      - "aws-native:backup:BackupVault"
      - "aws-native:backup:LogicallyAirGappedBackupVault"
      - "aws-native:redshiftserverless:Snapshot"
    then: deny
    because: It is or holds a backup, which cannot be taken again.

  - resource:
      - "aws-native:amazonmq:Broker"
      - "aws-native:events:Archive"
      - "aws-native:kinesis:Stream"
      - "aws-native:kinesisvideo:Stream"
      - "aws-native:msk:Cluster"
      - "aws-native:msk:ServerlessCluster"
      - "aws-native:msk:Topic"
      - "aws-native:sns:Topic"
      - "aws-native:sqs:Queue"
    then: deny
    because: Its messages are deleted with it.

  - resource:
      - "aws-native:aps:Workspace"
      - "aws-native:cloudtrail:EventDataStore"
      - "aws-native:logs:LogGroup"
      - "aws-native:logs:LogStream"
    then: deny
    because: Its logs or metrics are deleted with it.

  - resource:
      - "aws-native:codeartifact:Domain"
      - "aws-native:codeartifact:Repository"
      - "aws-native:codecommit:Repository"
      - "aws-native:ecr:Repository"
    then: deny
    because: What was pushed to it is deleted with it.

  - resource:
      - "aws-native:cognito:IdentityPool"
      - "aws-native:cognito:UserPool"
      - "aws-native:directoryservice:SimpleAd"
    then: deny
    because: Its users and their credentials are deleted with it.

  - resource: "aws-native:route53:HostedZone"
    then: deny
    because: Its records are deleted with it, and a new zone may get other name servers.

  - resource:
      - "aws-native:acmpca:CertificateAuthority"
      - "aws-native:cloudhsm:Cluster"
      - "aws-native:kms:Key"
      - "aws-native:kms:ReplicaKey"
      - "aws-native:paymentcryptography:Key"
      - "aws-native:secretsmanager:Secret"
    then: deny
    because: A key or secret cannot be made again, and what it protects is lost with it.

  - resource:
      - "aws-native:cloudformation:Stack"
      - "aws-native:eks:Cluster"
      - "aws-native:organizations:Account"
    then: deny
    because: All that is in it goes with it, also what no plan shows.
